package golden

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/llm"
)

// Options say how to run a golden set.
type Options struct {
	Only    string // runs only the cases whose name holds this
	Model   *Model
	Runs    int     // of each case in which the model takes part
	MinRate float64 // the share of those that must end as expected
}

// Test runs the cases. A case that fails is in the report, and is no error.
func (s *Set) Test(ctx context.Context, opts Options) (*Report, error) {
	cases := s.named(opts.Only)
	report := newReport("test", s.Catalog)
	report.Trials = make([]*Trial, len(cases))
	err := onStages(ctx, s.Catalog, len(cases), func(ctx context.Context, stage *Stage, i int) (err error) {
		report.Trials[i], err = stage.test(ctx, cases[i], opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	if opts.Only == "" {
		report.Unreached = unreached(s.Catalog, report.Trials)
	}
	if opts.Model != nil {
		report.Model = opts.Model.Name
	}
	return report, nil
}

// named returns the cases whose name holds text.
func (s *Set) named(text string) []*Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c *Case) bool {
		return !strings.Contains(strings.ToLower(c.Name), strings.ToLower(text))
	})
}

// onStages does n jobs, on as many stages side by side as are worth setting up.
func onStages(ctx context.Context, cat *catalog.Catalog, n int, do func(context.Context, *Stage, int) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), 1+n/8, 8) {
		workers.Go(func() error {
			stage, err := NewStage(ctx, cat)
			if err != nil {
				return err
			}
			defer stage.Close()
			for i := int(taken.Add(1)); i <= n && err == nil; i = int(taken.Add(1)) {
				err = do(ctx, stage, i-1)
			}
			return err
		})
	}
	return workers.Wait()
}

func (s *Stage) test(ctx context.Context, c *Case, opts Options) (*Trial, error) {
	t := &Trial{Name: c.Name, Kind: c.Kind, Place: c.Place, Result: Passed}
	withModel, runs, needed := opts.Model != nil && c.speaks(), 1, 1.0
	if withModel {
		runs, needed = max(opts.Runs, 1), opts.MinRate
	} else if c.needsModel() {
		t.Result, t.Detail = Skipped, "it needs --model"
		return t, nil
	}
	started, passes := time.Now(), 0
	for range runs {
		p, err := s.open(ctx, c.Scene)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Place, err)
		}
		if withModel {
			p.chat = &chat{Chat: llm.Chat{Model: opts.Model}}
		}
		failure := p.run(c)
		if p.chat != nil && p.chat.broken != nil { // an endpoint that is down says nothing of the model
			return nil, p.chat.broken
		}
		if t.Failure = cmp.Or(t.Failure, failure); failure == nil {
			passes++
		}
		t.noteReach(p)
	}
	if withModel {
		t.Runs, t.Rate = runs, new(float64(passes)/float64(runs))
	}
	if float64(passes)/float64(runs) < needed {
		t.Result = Failed
	}
	t.Seconds = time.Since(started).Seconds()
	return t, nil
}

// noteReach adds the tools that a play used, and the rules that matched in it.
func (t *Trial) noteReach(p *play) {
	for _, j := range p.judgements {
		if j.Tool == nil {
			continue
		}
		if !slices.Contains(t.Tools, j.Tool.Name) {
			t.Tools = append(t.Tools, j.Tool.Name)
		}
		for _, rule := range j.Tool.Rules {
			if slices.Contains(j.Rules, rule.ID) {
				t.reached = append(t.reached, ruleName(j.Tool, rule))
			}
		}
	}
	for _, l := range p.desk.lookups {
		if p.catalog.Tools[l.tool].Internal {
			t.reached = append(t.reached, l.tool)
		}
	}
}

// ruleName is the same for a top-level rule in every tool.
func ruleName(tool *catalog.Tool, rule *catalog.Rule) string {
	if rule.Own {
		return rule.ID + " of " + tool.Name
	}
	return rule.ID + " (top level)"
}

func unreached(cat *catalog.Catalog, trials []*Trial) *Unreached {
	reached, u := map[string]bool{}, new(Unreached)
	for _, t := range trials {
		for _, name := range slices.Concat(t.Tools, t.reached) {
			reached[name] = true
		}
		reached["kind "+t.Kind] = reached["kind "+t.Kind] || t.Result != Skipped
	}
	for _, tool := range cat.Tools {
		if tool.Manual() && tool.Done != nil { // what staff do by hand is never reconciled, so no case can get there
			for _, read := range tool.Done.Uses().Reads {
				reached[read.Tool] = reached[read.Tool] || cat.Tools[read.Tool].Internal
			}
		}
	}
	for _, name := range cat.ToolNames {
		tool := cat.Tools[name]
		if !reached[name] {
			u.Tools = append(u.Tools, name)
		}
		for _, rule := range tool.Rules {
			// Only read() calls an internal tool, and that skips its rules.
			if name := ruleName(tool, rule); !tool.Internal && !reached[name] {
				u.Rules, reached[name] = append(u.Rules, name), true
			}
		}
	}
	u.Kinds = slices.DeleteFunc(slices.Clone(Kinds), func(kind string) bool { return reached["kind "+kind] })
	return u
}
