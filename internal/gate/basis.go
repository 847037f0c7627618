package gate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/policy"
)

// maxBasis is how many bytes of facts are kept with one action.
const maxBasis = 64 << 10

// A Judgement is one evaluation, laid open for trials and explanations. It is for the catalogue's author alone.
type Judgement struct {
	policy.Verdict
	Tool  *catalog.Tool // nil if there is none by that name
	Scope *expr.Scope   // it remembers the facts; its Args are nil if the proposal was not admitted
}

func (e *evaluation) judgement() *Judgement { return &Judgement{e.verdict, e.tool, &e.scope} }

// showWitness passes the evaluation to the gate's witness, if it has one.
func (e *evaluation) showWitness() {
	if e.gate.witness != nil {
		e.gate.witness(e.judgement())
	}
}

func question(tool string, args map[string]any) string {
	if args == nil {
		return fmt.Sprintf("history(%q)", tool)
	}
	return fmt.Sprintf("read(%q, %s)", tool, exact.ByValue(args))
}

// A recorder is a World that writes its answers down.
type recorder struct {
	world expr.World
	mu    sync.Mutex
	basis action.Basis
	size  int
}

func (r *recorder) Read(ctx context.Context, tool string, args map[string]any) (any, error) {
	result, err := r.world.Read(ctx, tool, args)
	r.keep(question(tool, args), result, err)
	return result, err
}

func (r *recorder) History(ctx context.Context, tool string) ([]any, error) {
	history, err := r.world.History(ctx, tool)
	r.keep(question(tool, nil), history, err)
	return history, err
}

func (r *recorder) keep(question string, answer any, err error) {
	var text string
	if err == nil {
		text = string(exact.Marshal(answer))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size+len(question)+len(text) > maxBasis {
		r.basis.Partial = true
		return
	}
	if r.basis.Answers == nil {
		r.basis.Answers = map[string]string{}
	}
	r.basis.Answers[question], r.size = text, r.size+len(question)+len(text)
}

// recordBasis starts to write down the facts that e reads. Call done once it has its verdict.
func (e *evaluation) recordBasis() (done func()) {
	r := &recorder{world: e.scope.World}
	e.scope.World = r
	return func() {
		b, v := &r.basis, &e.verdict
		b.At, b.Decision, b.Rules, b.Needs = e.scope.Now, v.Decision, v.Rules, v.Needs
		e.scope.World, e.basis = r.world, b
	}
}

// A recollection is a World that answers from a Basis alone.
type recollection struct {
	basis   *action.Basis
	lacking string // the first question that it has no answer to
}

func (r *recollection) Read(_ context.Context, tool string, args map[string]any) (any, error) {
	q := question(tool, args)
	text, ok := r.basis.Answers[q]
	if !ok && r.lacking == "" {
		r.lacking = tool
	}
	if text == "" {
		return nil, errors.New("it failed at the time, or was not recorded")
	}
	return exact.Parse([]byte(text))
}

func (r *recollection) History(ctx context.Context, tool string) ([]any, error) {
	answer, err := r.Read(ctx, tool, nil)
	history, _ := answer.([]any)
	return history, err
}

// Rejudge judges a stored action by the catalogue in force, at the time and on the facts of its proposal. It calls no
// backend and stores nothing. Its error says why the action cannot be judged, and quotes no value.
func (g *Gate) Rejudge(ctx context.Context, a *action.Action) (*Judgement, error) {
	p := a.Payload
	switch {
	case p == nil:
		return nil, errors.New("its payload has been deleted")
	case p.Basis == nil && a.Effect == action.Read:
		return nil, errors.New("the results of reads are not kept")
	case p.Basis == nil:
		return nil, fmt.Errorf("it never came before the rules (%s)", a.Code)
	}
	past := &recollection{basis: p.Basis}
	e := g.evaluate(ctx, g.edition.Load(), a, &p.Subject, a.Tool)
	if e.tool != nil && e.tool.Effect != a.Effect {
		return nil, fmt.Errorf("its tool's effect is now %s", e.tool.Effect)
	}
	e.scope.Now, e.scope.World, e.replaying = p.Basis.At, past, true
	if e.admit(map[string]any(p.Given)) {
		e.judge()
	}
	switch {
	case past.lacking == "" || e.verdict.Decision != action.Suspend: // then no missing fact could alter it
		return e.judgement(), nil
	case p.Basis.Partial:
		return nil, errors.New("its facts were too large to keep")
	}
	return nil, fmt.Errorf("the rules now ask %s for something that was not read then", past.lacking)
}
