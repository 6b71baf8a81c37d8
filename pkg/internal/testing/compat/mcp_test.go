package compat

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// TestMCP asks the real server for its tools, and notes their arguments and results.
func TestMCP(t *testing.T) {
	client := mcp.NewClient(&mcp.Implementation{Name: "compat"}, nil)
	server := exec.CommandContext(t.Context(), testenv.Binary(t), "serve")
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // the answers are all in by then

	now := facts{}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		input := schemaOf(t, tool.InputSchema)
		// One line names them all, so that requiring one more fails too.
		required := slices.Sorted(slices.Values(input.Required))
		now.add(tool.Name, "requires", "["+strings.Join(required, " ")+"]")
		addSchema(now, tool.Name+" argument $", input)
		addSchema(now, tool.Name+" result $", schemaOf(t, tool.OutputSchema))
	}
	checkBaselines(t, "mcp.txt", now)
}

func schemaOf(t *testing.T, listed any) *jsonschema.Schema {
	t.Helper()
	data, err := json.Marshal(listed)
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	return &schema
}

func addSchema(now facts, path string, schema *jsonschema.Schema) {
	now.add(path, schema.Type+strings.Join(schema.Types, "|"))
	for _, value := range schema.Enum {
		now.add(path, "accepts", fmt.Sprint(value))
	}
	if schema.Default != nil {
		now.add(path, "defaults to", string(schema.Default))
	}

	for name, property := range schema.Properties {
		addSchema(now, path+"."+name, property)
	}
	if schema.Items != nil {
		addSchema(now, path+"[]", schema.Items)
	}
}
