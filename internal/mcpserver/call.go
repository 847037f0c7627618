package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

func (s *Server) patience() time.Duration { return cmp.Or(s.Patience, 50*time.Second) }

func (s *Server) call(ctx context.Context, c *Client, m mcpwire.Message) ([]byte, *mcpwire.Error) {
	name, ok := m.Params["name"].(string)
	if !ok {
		return nil, invalid("name must be that of a tool")
	}
	ctx, done := s.underWay.start(ctx, c.request(m.ID), s.patience())
	defer done()

	var v *gate.View
	var err error
	state, resumes := m.Params["requestState"].(string)
	switch {
	case name == StatusTool:
		v, err = s.status(ctx, c, m.Params["arguments"])
	case resumes:
		v, err = s.resume(ctx, c, name, state, mcpwire.At[object](m.Params, "inputResponses"))
	default:
		v, err = s.propose(ctx, c, name, m.Params)
	}
	if err == nil && name != StatusTool && !resumes && v.Status == action.AwaitingConfirmation {
		switch q := s.question(ctx, c, v); {
		case q == nil && c.local != nil && !c.takesForms():
			v, err = s.askOnPage(ctx, c, v)
		case q == nil:
		case c.stateless():
			return c.finish([]byte("{"), q.inputRequired()), nil
		case c.Send != nil:
			v, err = s.ask(ctx, c, q)
		}
	}

	if err == nil && c.local != nil && v.Status == action.NeedsInfo {
		err = c.local.show(ctx, v, false)
	}

	told, isTold := errors.AsType[toolError](err)
	switch {
	case errors.Is(context.Cause(ctx), errCancelled):
		return nil, nil
	case isTold:
		return c.finish([]byte("{"), object{"content": []any{text(i18n.Say(c.locale(), string(told)))}, "isError": true}), nil
	case errors.Is(err, errForeignState):
		return nil, invalid(err.Error())
	case err != nil:
		return nil, s.trouble(ctx, err)
	case v.Code == action.UnknownTool && name != StatusTool:
		return nil, invalid(v.Message)
	}
	if failure := missingCapability(c, m, v); failure != nil {
		return nil, failure
	}
	return c.result(v), nil
}

// A toolError is the key of words with which the door itself refuses a call.
type toolError string

func (e toolError) Error() string { return string(e) }

// missingCapability passes on a tool's complaint about its client, where it is also true of Aval's own client.
func missingCapability(c *Client, m mcpwire.Message, v *gate.View) *mcpwire.Error {
	needed := action.Capabilities[v.Code]
	if needed == "" || v.Status != action.Failed || !c.stateless() ||
		mcpwire.At[any](m.Params, "_meta", mcpwire.MetaCapabilities, needed) != nil {
		return nil
	}
	return &mcpwire.Error{
		Code: mcpwire.MissingCapability, Message: "the tool needs " + needed + ", which does not pass through Aval",
		Data: object{"requiredCapabilities": object{needed: object{}}},
	}
}

func (s *Server) propose(ctx context.Context, c *Client, name string, params object) (*gate.View, error) {
	p := gate.Proposal{Tool: name, Arguments: params["arguments"], Progress: c.progress(params)}
	if tool := s.Gate.Catalog().Tools[name]; tool == nil || tool.Effect != action.Execute {
		return s.Gate.Propose(ctx, c.Caller, p)
	}
	var id atomic.Value
	p.Named = func(name string) { id.Store(name) }
	return s.patiently(ctx, c, &id, func() (*gate.View, error) { return s.Gate.Propose(ctx, c.Caller, p) })
}

// asObject returns arguments that are an object, or a text that holds one.
func asObject(arguments any) object {
	if text, ok := arguments.(string); ok {
		arguments, _ = exact.Parse([]byte(text)) // the gate says what is wrong with it
	}
	return mcpwire.At[object](arguments)
}

// patiently returns what work does or, if ctx ends first, the action as it stands. An effect goes on by itself.
func (s *Server) patiently(ctx context.Context, c *Client, id *atomic.Value, work func() (*gate.View, error)) (*gate.View, error) {
	var v *gate.View
	done := make(chan error, 1)
	go func() {
		var err error
		v, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return v, err
	case <-ctx.Done():
	}
	for errors.Is(ctx.Err(), context.DeadlineExceeded) {
		name, _ := id.Load().(string)
		if now, err := s.Gate.Get(context.WithoutCancel(ctx), c.Caller, name); !errors.Is(err, gate.ErrNotFound) {
			return now, err
		}
		select { // it is about to be recorded
		case err := <-done:
			return v, err
		case <-time.After(100 * time.Millisecond):
		}
	}
	err := <-done // a shutdown waits for the effect too, so its outcome can still be told
	return v, err
}

// progress returns what passes a backend's progress on, or nil if the client did not ask for it.
func (c *Client) progress(params object) func(backend.Progress) {
	token := mcpwire.At[any](params, "_meta", "progressToken")
	if token == nil || c.Send == nil {
		return nil
	}
	return func(p backend.Progress) {
		notice := object{"progressToken": token, "progress": p.Done}
		if p.Total != "" {
			notice["total"] = p.Total
		}
		c.Send(mcpwire.Request(nil, "notifications/progress", exact.Marshal(notice)))
	}
}
