package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
)

// Summarize writes what a person reads before consenting. Nobody is asked on a summary with a gap, so an answer that
// comes out blank is an error. A tool without a summary gives the zero Summary.
func Summarize(tool *catalog.Tool, scope *expr.Scope) (action.Summary, error) {
	if tool.Summary == nil {
		return action.Summary{}, nil
	}
	what, errWhat := answer("what", tool.Summary.What, scope)
	object, errObject := answer("object", tool.Summary.Object, scope)
	consequences, errConsequences := answer("consequences", tool.Summary.Consequences, scope)
	undo, errUndo := answer("undo", tool.Summary.Undo, scope)
	if err := cmp.Or(errWhat, errObject, errConsequences, errUndo); err != nil {
		return action.Summary{}, err
	}
	return action.Summary{What: what, Object: object, Consequences: consequences, Undo: undo}, nil
}

func answer(question string, words catalog.Words, scope *expr.Scope) (string, error) {
	text, err := words.Render(scope)
	if err != nil {
		return "", fmt.Errorf("summary.%s: %w", question, err)
	}
	if strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("summary.%s: it came out blank", question)
	}
	return text, nil
}
