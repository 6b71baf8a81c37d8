package logs

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

func TestJSONIsTakenApartAsByGjson(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune("a\\\"{}[]:, \n\r\t\b\f/é<")))
	values := rapid.OneOf(
		texts.AsAny(),
		rapid.Int().AsAny(),
		rapid.SliceOf(texts).AsAny(),
		rapid.MapOf(texts, rapid.SliceOf(texts)).AsAny(),
	)
	rapid.Check(t, func(r *rapid.T) {
		list := rapid.SliceOf(values).Draw(r, "list")
		data, err := json.MarshalIndent(map[string]any{"a": values.Draw(r, "a"), "list": list, "z": true}, "", " ")
		if err != nil {
			r.Fatal(err)
		}

		object := gjson.ParseBytes(data)
		for _, key := range []string{"a", "list", "z", "absent"} {
			want := object.Get(key)
			if got := fieldsOf(object).get(key); got.Raw != want.Raw || got.Str != want.Str {
				r.Fatalf("%s of %s is %s", key, data, got.Raw)
			}
		}
		got := slices.Collect(elements(object.Get("list")))
		if !slices.EqualFunc(got, object.Get("list").Array(), func(a, b gjson.Result) bool { return a.Raw == b.Raw }) {
			r.Fatalf("the elements in %s are %v", data, got)
		}
	})
}

func TestAFieldIsFoundAfterAnyNumberOfOthers(t *testing.T) {
	padding := strings.Repeat(`"other":0,`, maxItems+1)
	line := strings.ReplaceAll(claudeLine("a", "null", "start"), "{", "{"+padding)

	if _, got, skipped := readAll(t, line); got != "request \"start\"\n" || skipped != (Skipped{}) {
		t.Errorf("got %s, skipped %+v", got, skipped)
	}
}
