package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// arguments say, by name, what the fields of a tool's arguments are for, and what they may be.
// The field gives the type, and is required unless its tag has omitempty.
type arguments map[string]jsonschema.Schema

// inputSchema derives a tool's schema from In, each of whose fields must be described.
func inputSchema[In any](described arguments) (*jsonschema.Resolved, error) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		return nil, err
	}
	for name, field := range schema.Properties {
		property, ok := described[name]
		if !ok {
			return nil, fmt.Errorf("the argument %s is not described", name)
		}

		// A slice gives the types null and array, and some models' APIs reject such a list.
		property.Type = cmp.Or(field.Type, "array")
		property.Items = field.Items
		if slices.Contains(schema.Required, name) {
			property.MinLength = new(1)
		}
		*field = property
	}
	return schema.Resolve(nil)
}

// allowMoreKeys leaves room in a result for the keys of later versions.
func allowMoreKeys(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	schema.AdditionalProperties = nil
	allowMoreKeys(schema.Items)
	for _, property := range schema.Properties {
		allowMoreKeys(property)
	}
}

// completeArguments checks a call's arguments, and fills in the defaults. Its error names every wrong
// argument with what it must be, and repeats no value.
func completeArguments(resolved *jsonschema.Resolved, raw json.RawMessage) ([]byte, error) {
	schema := resolved.Schema()
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		keys := strings.Join(schema.PropertyOrder, ", ")
		return nil, fmt.Errorf("the arguments must be an object with the keys %s", keys)
	}

	// Models send null for "not given".
	args := map[string]any{}
	maps.Copy(args, given)
	maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil })
	if faults := faultsOf(schema, args); len(faults) > 0 {
		return nil, fmt.Errorf("nothing was done: %s. Mend that and call again", strings.Join(faults, "; "))
	}
	if err := resolved.ApplyDefaults(&args); err != nil {
		return nil, err
	}
	return json.Marshal(args)
}

func faultsOf(schema *jsonschema.Schema, args map[string]any) (faults []string) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		property := schema.Properties[name]
		if property == nil {
			faults = append(faults, fmt.Sprintf("there is no argument %.40q (the arguments are %s)",
				name, strings.Join(schema.PropertyOrder, ", ")))
		} else if !accepts(property, args[name]) {
			faults = append(faults, fmt.Sprintf("`%s` must be %s", name, describe(property)))
		}
	}
	for _, name := range schema.Required {
		if args[name] == nil {
			faults = append(faults, fmt.Sprintf("`%s` is required: %s", name, describe(schema.Properties[name])))
		}
	}
	return faults
}

// accepts also refuses white space alone for a required string that has no other bound.
func accepts(property *jsonschema.Schema, value any) bool {
	text, isText := value.(string)
	if isText && property.MinLength != nil && property.MaxLength == nil && strings.TrimSpace(text) == "" {
		return false
	}
	resolved, err := property.CloneSchemas().Resolve(nil)
	return err == nil && resolved.Validate(value) == nil
}

// describe says what an argument must be.
func describe(property *jsonschema.Schema) string {
	switch {
	case property.Enum != nil:
		values := lists.Map(property.Enum, func(value any) string { return fmt.Sprint(value) })
		return "one of " + strings.Join(values, ", ")
	case property.Maximum != nil:
		return fmt.Sprintf("a whole number from %v to %v", *property.Minimum, *property.Maximum)
	case property.MaxLength != nil:
		return fmt.Sprintf("a string of 1 to %d characters", *property.MaxLength)
	case property.MinLength != nil:
		return "a string that is not blank"
	case property.Type == "array":
		return "a list of strings"
	}
	return "a " + property.Type
}
