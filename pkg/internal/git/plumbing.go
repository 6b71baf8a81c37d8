package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
)

// Stream hands the command's output to read, and ends the command when read
// returns. It returns read's error. A failure of git reaches read in place of
// [io.EOF], so a caller that must know of one reads to the end.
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
	_ = r.Close() // unblocks the copying of output that was not read
	<-done
	return err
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
