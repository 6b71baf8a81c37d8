package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
)

// Stream hands the command's output to read, and ends the command when read returns.
func (c Command) Stream(ctx context.Context, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, w := io.Pipe()
	c.Stdout = w
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(c.Run(ctx))
	}()
	err := read(bufio.NewReader(r))
	cancel()
	_ = r.Close()
	<-done
	return err
}

// ReadObject reads one answer of `git cat-file --batch`. The data is nil if the
// object is missing or past limit bytes.
func ReadObject(r *bufio.Reader, limit int64) (kind string, data []byte, err error) {
	header, err := r.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return "", nil, err
	}
	f := strings.Fields(header)
	if len(f) != 3 {
		return "", nil, unexpected("cat-file", header)
	}
	size, err := strconv.ParseInt(f[2], 10, 64)
	if err != nil {
		return "", nil, unexpected("cat-file", header)
	}
	if size > limit {
		_, err := io.CopyN(io.Discard, r, size+1)
		return f[1], nil, err
	}
	data = make([]byte, size+1)
	_, err = io.ReadFull(r, data)
	return f[1], data[:size], err
}

// Resolve runs git, in the command's folder and environment, to expand the
// hexadecimal prefix of a commit. It fails with [ErrUnknownCommit] if there is none.
func (c Command) Resolve(ctx context.Context, hash string) (string, error) {
	c.Args = []string{"rev-parse", "--quiet", "--verify", "--end-of-options", hash + "^{commit}"}
	out, err := c.Output(ctx)
	var exit *ExitError
	// Git prefers a branch or tag that is named like the hash.
	if (errors.As(err, &exit) && exit.Code == 1) || (err == nil && !strings.HasPrefix(out, hash)) {
		return "", ErrUnknownCommit
	}
	return strings.TrimSpace(out), err
}
