package render

import "slices"

// reservedRoom is what constraints leave for all else, so that the goal and the next
// step are never cut away whole.
const reservedRoom = 2000

// rank says how soon a part of a text is given its room.
type rank int

const (
	rankConstraints rank = iota
	rankVital
	rankOther
)

// A claim asks for room. Sharing sets granted, which is never more than wanted.
type claim struct {
	rank            rank
	wanted, granted int
}

// share grants room to one rank after another.
func share(claims []*claim, room int) {
	var byRank [rankOther + 1][]*claim
	wantedByRest := 0
	for _, c := range claims {
		byRank[c.rank] = append(byRank[c.rank], c)
		if c.rank != rankConstraints {
			wantedByRest += c.wanted
		}
	}

	reserved := min(wantedByRest, reservedRoom, max(room, 0)/2)
	left := shareEvenly(byRank[rankConstraints], room-reserved)
	left = shareEvenly(byRank[rankVital], min(left+reserved, room))
	shareEvenly(byRank[rankOther], left)
}

// shareEvenly gives what one claim does not want to the others. It returns the room
// that is left.
func shareEvenly(claims []*claim, room int) (left int) {
	left = max(room, 0)
	slices.SortStableFunc(claims, func(a, b *claim) int { return a.wanted - b.wanted })
	for served, c := range claims {
		c.granted = min(c.wanted, left/(len(claims)-served))
		left -= c.granted
	}
	return left
}
