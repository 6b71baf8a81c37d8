package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
)

// Stream hands the command's output to read, and ends the command when read
// returns. It returns read's error. A failure of git reaches read in place of
// [io.EOF], so a caller that must know of one reads to the end.
func (c Command) Stream(ctx context.Context, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Git writes to the pipe itself. What [Command.Run] copies is cut off a second after git has ended.
	pipe, w, err := os.Pipe()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = pipe.Close() })
	c.Stdout = w
	outcome := make(chan error, 1)
	go func() {
		outcome <- c.Run(ctx)
		_ = w.Close()
	}()
	wait := sync.OnceValue(func() error { return <-outcome })

	err = read(bufio.NewReader(streamed{pipe: pipe, wait: wait}))
	cancel()
	_ = wait()
	return err
}

// streamed is a command's output, at whose end stands any failure of the command.
type streamed struct {
	pipe *os.File
	wait func() error
}

func (s streamed) Read(p []byte) (int, error) {
	n, err := s.pipe.Read(p)
	if err != nil {
		err = cmp.Or(s.wait(), err)
	}
	return n, err
}

// ReadObject reads one answer of `git cat-file --batch`. The data is nil if the
// object is missing or larger than limit bytes.
func ReadObject(r *bufio.Reader, limit int64) (kind string, data []byte, err error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	if strings.HasSuffix(header, " missing\n") {
		return "", nil, nil
	}

	fields := strings.Fields(header) // the id, the kind and the size
	if len(fields) != 3 {
		return "", nil, unexpectedOutput("cat-file", header)
	}
	kind = fields[1]
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return "", nil, unexpectedOutput("cat-file", header)
	}

	sizeWithNewline := size + 1
	if size > limit {
		_, err := io.CopyN(io.Discard, r, sizeWithNewline)
		return kind, nil, err
	}
	data = make([]byte, sizeWithNewline)
	_, err = io.ReadFull(r, data)
	return kind, data[:size], err
}

// Resolve runs git, in the command's folder and environment, to expand the
// hexadecimal prefix of a commit. It fails with [ErrUnknownCommit] if there is none.
func (c Command) Resolve(ctx context.Context, hash string) (string, error) {
	const statusNotFound = 1

	c.Args = []string{"rev-parse", "--quiet", "--verify", "--end-of-options", hash + "^{commit}"}
	out, err := c.Output(ctx)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Code == statusNotFound {
		return "", ErrUnknownCommit
	}
	if err != nil {
		return "", err
	}

	// Git prefers a branch or tag that is named like the hash, and then prints another commit.
	if !strings.HasPrefix(out, hash) {
		return "", ErrUnknownCommit
	}
	return strings.TrimSpace(out), nil
}
