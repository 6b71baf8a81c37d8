package mcpserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// inputSchema derives a tool's schema, and adds the bounds that tags cannot state.
func inputSchema[In any]() (*jsonschema.Resolved, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, err
	}
	for name, p := range schema.Properties {
		if len(p.Types) > 0 { // some models' APIs reject a list of types
			p.Type, p.Types = p.Types[len(p.Types)-1], nil
		}
		if slices.Contains(schema.Required, name) {
			p.MinLength = new(1)
		}
		switch name {
		case "title":
			p.MaxLength = new(120)
		case "limit":
			p.Minimum, p.Maximum, p.Default = new(1.0), new(50.0), json.RawMessage("10")
		case "status":
			p.Enum, p.Default = []any{"open", "loaded", "archived", "all"}, json.RawMessage(`"all"`)
		case "direction":
			p.Enum, p.Default = []any{"ancestors", "descendants", "both"}, json.RawMessage(`"both"`)
		}
	}
	return schema.Resolve(nil)
}

// outputSchema leaves room for the keys of later versions.
func outputSchema[Out any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[Out](nil)
	var allowMore func(*jsonschema.Schema)
	allowMore = func(s *jsonschema.Schema) {
		if s != nil {
			s.AdditionalProperties = nil
			for _, inner := range append(slices.Collect(maps.Values(s.Properties)), s.Items) {
				allowMore(inner)
			}
		}
	}
	allowMore(schema)
	return schema, err
}

// decode checks a call's arguments and fills in the defaults. Its error names
// every wrong argument with what it must be, and repeats no value.
func decode(resolved *jsonschema.Resolved, raw json.RawMessage, in any) error {
	var given map[string]any
	schema := resolved.Schema()
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return fmt.Errorf("the arguments must be an object with the keys %s", strings.Join(schema.PropertyOrder, ", "))
	}
	args := map[string]any{}
	var faults []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch p := schema.Properties[name]; {
		case given[name] == nil:
		case p == nil:
			faults = append(faults, fmt.Sprintf("there is no argument %.40q (the arguments are %s)", name, strings.Join(schema.PropertyOrder, ", ")))
		case p.MinLength != nil && p.MaxLength == nil && blank(given[name]), !valid(p, given[name]):
			faults = append(faults, fmt.Sprintf("`%s` must be %s", name, describe(p)))
		default:
			args[name] = given[name]
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			faults = append(faults, fmt.Sprintf("`%s` is required: %s", name, describe(schema.Properties[name])))
		}
	}
	if faults != nil {
		return fmt.Errorf("nothing was done: %s. Mend that and call again", strings.Join(faults, "; "))
	}
	if err := resolved.ApplyDefaults(&args); err != nil {
		return err
	}
	complete, err := json.Marshal(args)
	if err != nil {
		return err
	}
	return json.Unmarshal(complete, in)
}

func blank(value any) bool {
	text, ok := value.(string)
	return ok && strings.TrimSpace(text) == ""
}

func valid(schema *jsonschema.Schema, value any) bool {
	resolved, err := schema.CloneSchemas().Resolve(nil)
	return err == nil && resolved.Validate(value) == nil
}

func describe(p *jsonschema.Schema) string {
	switch {
	case p.Enum != nil:
		return "one of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(p.Enum), "[]"), " ", ", ")
	case p.Maximum != nil:
		return fmt.Sprintf("a whole number from %v to %v", *p.Minimum, *p.Maximum)
	case p.MaxLength != nil:
		return fmt.Sprintf("a string of 1 to %d characters", *p.MaxLength)
	case p.MinLength != nil:
		return "a string that is not blank"
	case p.Type == "array":
		return "a list of strings"
	}
	return "a " + p.Type
}
