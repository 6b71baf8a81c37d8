package fsutil

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel returns the results of job for 0 to n-1, in that order. The job must be
// safe for concurrent use. A few jobs are done on the caller's goroutine alone.
func Parallel[T any](n int, job func(i int) T) []T {
	const jobsPerHelper = 64

	results := make([]T, n)
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			results[i] = job(i)
		}
	}

	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, n/jobsPerHelper) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return results
}
