// Command airline replays recorded tool calls through the real gate, under the airline's catalogue.
//
//	go run ./examples/airline traces.jsonl
//
// It prints one line of JSON for each write. If the file has labels, the score goes to standard error.
package main

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
)

var (
	//go:embed aval.yaml
	rules []byte
	//go:embed lookups.yaml
	lookups []byte
)

const maxLine = 64 << 20

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./examples/airline traces.jsonl")
		os.Exit(2)
	}
	file, err := os.Open(os.Args[1])
	var total *score
	if err == nil {
		total, err = replay(context.Background(), file, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "airline:", err)
		os.Exit(1)
	}
	if total.labelled {
		fmt.Fprint(os.Stderr, total)
	}
}

// A verdict is what became of one write.
type verdict struct {
	Line   int           `json:"line"`
	Tool   string        `json:"tool"`
	Status action.Status `json:"status"`
	Rules  []string      `json:"rules"`
}

func replay(ctx context.Context, traces io.Reader, out io.Writer) (*score, error) {
	files := map[string][]byte{"aval.yaml": rules, "lookups.yaml": lookups}
	cat, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: files}, nil)
	if err != nil {
		return nil, err
	}
	stage, err := golden.NewStage(ctx, cat)
	if err != nil {
		return nil, err
	}
	defer stage.Close()

	total := new(score)
	lines := bufio.NewScanner(transform.NewReader(traces, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	for line := 1; lines.Scan(); line++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var t trace
		if err := json.Unmarshal(lines.Bytes(), &t); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		for i, c := range t.Calls {
			if tool := cat.Tools[c.Name]; c.World == nil && (tool == nil || tool.Effect != action.Execute) {
				continue
			}
			v := verdict{Line: line, Tool: c.Name}
			if v.Status, v.Rules, err = c.judge(ctx, stage, t.UserID); err != nil {
				return nil, fmt.Errorf("line %d, call %d: %w", line, i+1, err)
			}
			total.add(c, v)
			text, _ := json.Marshal(v) // it holds only what was valid JSON
			if _, err := fmt.Fprintf(out, "%s\n", text); err != nil {
				return nil, err
			}
		}
	}
	return total, lines.Err()
}
