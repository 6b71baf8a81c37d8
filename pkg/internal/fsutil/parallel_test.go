package fsutil_test

import (
	"sync/atomic"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

func TestParallelDoesEachJobOnceAndKeepsTheOrder(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		var done atomic.Int64
		results := fsutil.Parallel(n, func(i int) int {
			done.Add(1)
			return i
		})
		if len(results) != n || done.Load() != int64(n) {
			t.Errorf("%d jobs ran %d times and have %d results", n, done.Load(), len(results))
		}
		for i, got := range results {
			if got != i {
				t.Fatalf("result %d is %d", i, got)
			}
		}
	}
}
