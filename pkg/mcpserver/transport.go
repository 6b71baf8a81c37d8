package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// transport carries one JSON message a line. It differs from the SDK's stdio transport
// in two ways that keep a handoff from being lost: a line that is no message gets an
// error and the session goes on, and calls under way when the input ends are finished.
type transport struct {
	in       io.Reader
	messages chan jsonrpc.Message
	// readErr is set before messages is closed.
	readErr error

	closed    chan struct{}
	closeOnce sync.Once

	writing sync.Mutex
	out     io.Writer

	// pending has the ids of the calls that have not been answered yet, and unanswered counts them.
	pending    sync.Map
	unanswered sync.WaitGroup
}

func newTransport(in io.Reader, out io.Writer) *transport {
	return &transport{in: in, out: out, messages: make(chan jsonrpc.Message), closed: make(chan struct{})}
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) {
	go t.scan()
	return t, nil
}

// scan passes the input's messages on, and reports its end only once all are answered.
func (t *transport) scan() {
	defer close(t.messages)
	scanner := bufio.NewScanner(t.in)
	scanner.Buffer(nil, mcp.DefaultMaxLineLength)
	for scanner.Scan() {
		message := t.parse(bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF"))))
		if message == nil {
			continue
		}
		select {
		case t.messages <- message:
		case <-t.closed:
			return
		}
	}

	if err := scanner.Err(); err != nil {
		t.readErr = fmt.Errorf("read a message of at most %d MiB: %w", mcp.DefaultMaxLineLength>>20, err)
	}
	t.unanswered.Wait()
}

// parse returns nil for a blank line, and for a bad one, which it answers itself.
func (t *transport) parse(line []byte) jsonrpc.Message {
	const refusal = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"send one JSON-RPC message a line"}}`
	if len(line) == 0 {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
	if err != nil {
		code := jsonrpc.CodeParseError
		if json.Valid(line) {
			code = jsonrpc.CodeInvalidRequest
		}
		_ = t.send(fmt.Appendf(nil, refusal, code))
		return nil
	}

	// A subscription is answered only when it ends, so it is not waited for.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		t.unanswered.Add(1) // first, as Close may settle the id as soon as it is stored
		if _, isRepeated := t.pending.LoadOrStore(request.ID, nil); isRepeated {
			t.unanswered.Done()
		}
	}
	return message
}

func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-t.messages:
		if !ok {
			return nil, cmp.Or(t.readErr, io.EOF)
		}
		return message, nil
	case <-t.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer t.settle(response.ID)
	}
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return t.send(data)
}

func (t *transport) send(line []byte) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	_, err := t.out.Write(append(line, '\n'))
	return err
}

func (t *transport) Close() error {
	t.closeOnce.Do(func() { close(t.closed) })
	for id := range t.pending.Range {
		t.settle(id.(jsonrpc.ID))
	}
	return nil
}

func (*transport) SessionID() string { return "" }

// settle stops waiting for the answer to a call.
func (t *transport) settle(id jsonrpc.ID) {
	if _, wasPending := t.pending.LoadAndDelete(id); wasPending {
		t.unanswered.Done()
	}
}
