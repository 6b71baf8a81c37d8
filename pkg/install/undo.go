package install

import "slices"

// undo turns a file as we wrote it back into its original, without a copy of the whole. The JSON
// keys are a stored format.
type undo struct {
	// Written is the hash of the file as we wrote it.
	Written string `json:"written"`
	// The original is that file's first Head bytes, Middle, and its last Tail bytes.
	Head   int    `json:"head"`
	Middle []byte `json:"middle"`
	Tail   int    `json:"tail"`
}

func newUndo(original, written []byte) *undo {
	head, tail := commonEnds(original, written)
	return &undo{Written: digest(written), Head: head, Middle: original[head : len(original)-tail], Tail: tail}
}

// apply returns the original. ok is false if the receipt is damaged, and does not fit the file.
func (u *undo) apply(written []byte) (original []byte, ok bool) {
	if u.Head < 0 || u.Tail < 0 || u.Head > len(written)-u.Tail {
		return nil, false
	}
	return slices.Concat(written[:u.Head], u.Middle, written[len(written)-u.Tail:]), true
}
