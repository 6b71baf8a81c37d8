// Package lists has the few functions on slices that package slices lacks. None changes the list that it is given.
package lists

import (
	"cmp"
	"slices"
)

// Map applies f to each item. The result is never nil, so that its JSON is a list.
func Map[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Filter returns the items that accept accepts, or nil.
func Filter[T any](items []T, accept func(T) bool) (kept []T) {
	for _, item := range items {
		if accept(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item that accept accepts, or the zero value.
func Find[T any](items []T, accept func(T) bool) (found T) {
	if at := slices.IndexFunc(items, accept); at >= 0 {
		return items[at]
	}
	return found
}

// First returns at most n items from the start.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// Set has true for each item.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// AppendNew is append for the items that a short list lacks.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// SortedSet returns the items in order and each once, or nil.
func SortedSet[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
