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

// lines is the stdio transport. It differs from the SDK's in two ways that keep
// a handoff from being lost: a line that is no message gets an error and the
// session goes on, and calls under way when the input ends are finished.
type lines struct {
	in       io.Reader
	messages chan jsonrpc.Message
	readErr  error // set before messages is closed
	closed   chan struct{}
	once     sync.Once

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	pending map[jsonrpc.ID]bool
	idle    *sync.Cond
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{in: in, out: out, messages: make(chan jsonrpc.Message), closed: make(chan struct{}), pending: map[jsonrpc.ID]bool{}}
	l.idle = sync.NewCond(&l.mu)
	return l
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	go l.scan()
	return l, nil
}

func (l *lines) scan() {
	defer close(l.messages)
	scanner := bufio.NewScanner(l.in)
	scanner.Buffer(nil, mcp.DefaultMaxLineLength)
	for scanner.Scan() {
		message := l.parse(bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF"))))
		if message == nil {
			continue
		}
		select {
		case l.messages <- message:
		case <-l.closed:
			return
		}
	}
	if l.readErr = io.EOF; scanner.Err() != nil {
		l.readErr = fmt.Errorf("read a message of at most %d MiB: %w", mcp.DefaultMaxLineLength>>20, scanner.Err())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.pending) > 0 {
		l.idle.Wait()
	}
}

func (l *lines) parse(line []byte) jsonrpc.Message {
	if len(line) == 0 {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
	if err != nil {
		code := jsonrpc.CodeParseError
		if json.Valid(line) {
			code = jsonrpc.CodeInvalidRequest
		}
		_ = l.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"send one JSON-RPC message a line"}}`, code))
		return nil
	}
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.pending[request.ID] = true
	}
	return message
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-l.messages:
		if !ok {
			return nil, cmp.Or(l.readErr, io.EOF)
		}
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = l.send(data)
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.pending, response.ID)
		l.idle.Broadcast()
	}
	return err
}

func (l *lines) send(line []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error {
	l.once.Do(func() { close(l.closed) })
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.pending)
	l.idle.Broadcast()
	return nil
}

func (*lines) SessionID() string { return "" }
