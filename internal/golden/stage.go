package golden

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// A Stage plays one scene at a time. Each finds an empty store and a new gate.
type Stage struct {
	catalog *catalog.Catalog
	store   *store.Store
	rewind  func() error
	clock   atomic.Pointer[clock.Manual]
}

// NewStage returns a Stage for a catalogue. Close it.
func NewStage(ctx context.Context, cat *catalog.Catalog) (_ *Stage, err error) {
	s := &Stage{catalog: cat}
	s.clock.Store(clock.At(defaultNow))
	now := func() time.Time { return s.clock.Load().Now() }
	if s.store, err = store.Open(ctx, store.Options{Scratch: true, Now: now}); err != nil {
		return nil, err
	}
	if s.rewind, err = s.store.Mark(); err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	return s, nil
}

// Close lets go of the store, which holds nothing that could be lost.
func (s *Stage) Close() { _ = s.store.Close() }

// open starts a scene. What was played before it is over. The play is never nil.
func (s *Stage) open(ctx context.Context, scene Scene) (*play, error) {
	s.clock.Store(clock.At(scene.Now))
	p := &play{
		Stage: s, ctx: ctx, visitor: scene.Visitor, desk: &desk{replies: scene.Replies, used: map[*Reply]int{}},
		tickets: map[string]*gate.Ticket{}, staff: map[string]*member{},
	}
	p.gate = gate.New(gate.Options{Store: s.store, Connect: p.desk.connect, Witness: p.witness, Serial: true})
	return p, errors.Join(ctx.Err(), s.rewind(), p.gate.Load(ctx, s.catalog), p.review(scene.Unvalidated, validatesOthers))
}

// Judge makes one proposal in a scene. It returns what the agent is told, and all the rules that matched.
func (s *Stage) Judge(ctx context.Context, scene Scene, tool string, arguments any) (*gate.View, []string, error) {
	p, err := s.open(ctx, scene)
	if err == nil {
		err = p.take(&step{move: proposes, tool: tool, arguments: arguments})
	}
	if err != nil {
		return nil, nil, err
	}
	return p.told, p.judged().Rules, nil
}
