package fsutil

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batch is how many jobs a processor takes at a time. Fewer than that are done
// on the caller's goroutine alone.
const batch = 64

// Parallel returns the results of job for 0 to n-1, in that order. The job must be
// safe for concurrent use.
func Parallel[T any](n int, job func(i int) T) []T {
	results := make([]T, n)
	var taken atomic.Int64
	work := func() {
		for {
			start := int(taken.Add(batch)) - batch
			if start >= n {
				return
			}
			for i := start; i < min(start+batch, n); i++ {
				results[i] = job(i)
			}
		}
	}

	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, n/batch) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return results
}
