package mcpserver

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// boxName names the one field of a form.
const boxName = "confirm"

// A question asks the user, through their client, to confirm an action.
type question struct {
	action string
	params object // of elicitation/create
	state  string // comes back with the answer, to any node
}

// A subject is what a question was about. It travels sealed, for one conversation, so that an answer can confirm
// nothing but what was shown.
type subject struct {
	tool, action string
	hash         string // "" if the user was only sent to the action's page
}

// question returns nil if this client cannot ask. Then the pending result, which always works, stands in.
func (s *Server) question(ctx context.Context, c *Client, v *gate.View) *question {
	q, about := &question{action: v.ID}, subject{tool: v.Tool, action: v.ID}
	switch user, err := gate.UserAtClient(c.Caller); {
	case c.takesForms() && err == nil:
		shown, err := s.Gate.Get(ctx, user, v.ID)
		if err != nil || shown.Status != action.AwaitingConfirmation || shown.Summary == nil {
			return nil
		}
		q.params, about.hash = form(shown, c.locale()), shown.Hash
	case c.Asks.URL && c.local == nil: // a local page has no login, and the link that opens it is a secret
		q.params = object{"mode": "url", "url": v.URL, "message": i18n.Say(c.locale(), "mcp.open_page")}
		if !c.stateless() {
			q.params["elicitationId"] = v.ID
		}
	default:
		return nil
	}
	sealed := s.Store.Keys.Seal([]byte(about.tool+" "+about.action+" "+about.hash), sealLabel(c))
	q.state = base64.RawURLEncoding.EncodeToString(sealed)
	return q
}

func sealLabel(c *Client) string { return "question " + c.Caller.Conversation.ID }

var errForeignState = errors.New("requestState is not one that Aval gave for this call")

func (s *Server) subjectOf(c *Client, state string) (subject, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(state)
	if err != nil {
		return subject{}, errForeignState
	}
	plain, err := s.Store.Keys.Unseal(sealed, sealLabel(c))
	if err != nil {
		return subject{}, errForeignState
	}
	parts := strings.Split(string(plain), " ")
	return subject{parts[0], parts[1], parts[2]}, nil
}

// form shows all that the hash covers. It has a box to tick, since some clients accept an empty form by themselves.
func form(v *gate.View, locale string) object {
	var lines []string
	add := func(label, value string) { // on one line, so that no value can pass for a line of Aval's
		lines = append(lines, label+i18n.Visible(strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(value)))
	}
	label := func(key string) string { return i18n.Say(locale, "mcp.label", "Label", i18n.Say(locale, key)) + " " }
	add("", v.Summary.What)
	add(label("card.object"), v.Summary.Object)
	add(label("card.consequences"), v.Summary.Consequences)
	add(label("card.undo"), v.Summary.Undo)
	for _, warning := range v.Warnings {
		add(label("card.warning"), warning)
	}
	if len(v.Arguments) > 0 {
		lines = append(lines, "", strings.TrimSpace(label("card.values")))
	}
	for _, name := range slices.Sorted(maps.Keys(v.Arguments)) {
		add("  ", name+" = "+string(exact.Marshal(v.Arguments[name])))
	}
	for _, d := range v.Differences {
		add(i18n.Say(locale, "card.before")+" ", d.Field+" = "+d.Before)
	}
	return object{"message": strings.Join(lines, "\n"), "requestedSchema": object{
		"type": "object", "required": []any{boxName},
		"properties": object{boxName: object{"type": "boolean", "title": i18n.Say(locale, "card.confirm")}},
	}}
}

// inputRequired is the result that puts q to a stateless client, which then calls again. The input is named
// for its action, since some clients start over when they resume, and give an old answer to a question of the same name.
func (q *question) inputRequired() object {
	return object{
		"resultType": "input_required", "requestState": q.state,
		"inputRequests": object{q.action: object{"method": "elicitation/create", "params": q.params}},
	}
}

// resume takes the answer that comes with a stateless client's second call. The arguments of that call do not count:
// the answer is about the action that was shown.
func (s *Server) resume(ctx context.Context, c *Client, tool, state string, answers object) (*gate.View, error) {
	about, err := s.subjectOf(c, state)
	if err != nil || about.tool != tool {
		return nil, errForeignState
	}
	answer := mcpwire.At[object](answers, about.action)
	if about.opensPage(answer) {
		return s.Gate.WaitForUser(ctx, c.Caller, about.action, s.patience())
	}
	var id atomic.Value
	id.Store(about.action)
	return s.patiently(ctx, c, &id, func() (*gate.View, error) {
		if err := s.take(ctx, c, about, answer); err != nil {
			return nil, err
		}
		return s.Gate.Get(context.WithoutCancel(ctx), c.Caller, about.action)
	})
}

func (about subject) opensPage(answer object) bool {
	return about.hash == "" && answer["action"] == "accept"
}

// take gives the gate the answer to a form. To close the form, or to refuse to open a page, is no answer.
func (s *Server) take(ctx context.Context, c *Client, about subject, answer object) error {
	give := s.Gate.Decline
	switch ticked := mcpwire.At[any](answer, "content", boxName); {
	case about.hash == "":
		return nil
	case answer["action"] == "accept" && ticked == true:
		give = s.Gate.Confirm
	case answer["action"] == "accept" && ticked == false, answer["action"] == "decline":
	default:
		return nil
	}
	user, err := gate.UserAtClient(c.Caller)
	if err == nil {
		_, err = give(ctx, user, gate.Answer{Action: about.action, Hash: about.hash})
	}
	return err
}

// ask puts q to a client of a revision with a handshake, and waits a while. The answer is a message of its own, and
// counts on whichever node and however late it arrives.
func (s *Server) ask(ctx context.Context, c *Client, q *question) (*gate.View, error) {
	waiting, done := s.underWay.start(ctx, c.request(q.state), s.patience())
	defer done()
	c.Send(mcpwire.Request(q.state, "elicitation/create", exact.Marshal(q.params)))
	v, err := s.Gate.WaitForUser(waiting, c.Caller, q.action, s.patience())
	if id := q.params["elicitationId"]; id != nil && err == nil && v.Status != action.AwaitingConfirmation {
		c.Send(mcpwire.Request(nil, "notifications/elicitation/complete", exact.Marshal(object{"elicitationId": id})))
	}
	return v, err
}

func (s *Server) takeAnswer(ctx context.Context, c *Client, m mcpwire.Message) *mcpwire.Error {
	about, err := s.subjectOf(c, mcpwire.At[string](m.ID))
	if err != nil {
		return &mcpwire.Error{Code: mcpwire.InvalidRequest, Message: "Aval asked no question with this id"}
	}
	if about.opensPage(m.Result) {
		return nil
	}
	defer s.underWay.stop(c.request(m.ID), nil)
	if err := s.take(ctx, c, about, m.Result); err != nil {
		return s.trouble(ctx, err)
	}
	return nil
}
