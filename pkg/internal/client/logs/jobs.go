package logs

import (
	"slices"
	"strings"
)

// This file follows the calls that are left running, so that a result which comes
// late is given to its command.

const (
	// maxJobs bounds the jobs that are followed. Beyond it, the oldest is forgotten.
	maxJobs = 64
	// maxJobOutput is how much of the end of a job's output is kept while it runs.
	maxJobOutput = 8 << 10
)

func (s *stream) startJob(e Event) {
	if len(s.jobs) == maxJobs {
		s.jobs = slices.Delete(s.jobs, 0, 1)
	}
	e.Job = strings.Clone(e.Job)
	e.Text = strings.Clone(e.Text)
	e.Dir = strings.Clone(e.Dir)
	e.Output = endOfOutput(e.Output)
	s.jobs = append(s.jobs, e)
}

// updateJob takes the result of a call that asked after a job, whose output goes on
// from the job's so far.
func (s *stream) updateJob(id string, r result) {
	at := s.findJob(id)
	if at < 0 {
		return
	}
	r.output = s.jobs[at].Output + r.output
	if r.outcome == Running {
		s.jobs[at].Output = endOfOutput(r.output)
		return
	}
	s.finishJob(id, r)
}

// finishJob emits a job's call again, with its result. It reports false if there is no such job.
func (s *stream) finishJob(id string, r result) bool {
	at := s.findJob(id)
	if at < 0 {
		return false
	}
	job := r.fill(s.jobs[at])
	job.Time = s.now
	s.jobs = slices.Delete(s.jobs, at, at+1)
	s.emit(job)
	return true
}

func (s *stream) findJob(id string) int {
	return slices.IndexFunc(s.jobs, func(job Event) bool { return job.Job == id && id != "" })
}

// endOfOutput returns a copy of the last lines of an output. It leaves out a key
// block that has lost its start, as redaction would not recognise that.
func endOfOutput(output string) string {
	if len(output) <= maxJobOutput {
		return strings.Clone(output)
	}
	_, end, _ := strings.Cut(output[len(output)-maxJobOutput:], "\n")
	if before, after, ok := strings.Cut(end, keyEnd); ok && !strings.Contains(before, keyBegin) {
		_, end, _ = strings.Cut(after, "\n")
	}
	return strings.Clone(end)
}
