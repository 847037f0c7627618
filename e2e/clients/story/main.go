// Command story prints ../story.txt, if the Go client works. The tests build it in a module of its own.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aval-gateway/aval/client"
	"github.com/aval-gateway/aval/grant"
)

var (
	ctx           = context.Background()
	serving, stop = context.WithCancel(ctx)
	app           = client.New(os.Getenv("AVAL_URL"), os.Getenv("APP_KEY"))

	mu     sync.Mutex
	counts = map[string]int{}
)

func count(what string, by int) int {
	mu.Lock()
	defer mu.Unlock()
	counts[what] += by
	return counts[what]
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func why(_ any, err error) string {
	if p, ok := errors.AsType[*client.Problem](err); ok {
		return fmt.Sprint(p.Status, " ", p.Code)
	} else if r, ok := errors.AsType[*grant.Refusal](err); ok {
		return fmt.Sprint(r.Status, " ", r.Code)
	} else if errors.Is(err, client.ErrWebhook) {
		return "refused"
	} else if err != nil {
		return "unanswered"
	}
	return "no error"
}

func echo(_ context.Context, call client.Call) (any, error) {
	if count("in hand", 1) > 2 {
		count("too many", 1)
	}
	defer count("in hand", -1)
	time.Sleep(50 * time.Millisecond)
	result := map[string]json.RawMessage{"user": must(json.Marshal(call.Grant.User))}
	return result, json.Unmarshal(call.Arguments, &result)
}

func pay(_ context.Context, call client.Call) (any, error) {
	var args struct{ Mode string }
	check(json.Unmarshal(call.Arguments, &args))
	defer count(args.Mode, 1)
	switch args.Mode {
	case "stop":
		stop()
		time.Sleep(2500 * time.Millisecond) // outlasts the request for calls that is under way
	case "refuse":
		return nil, &client.Refusal{}
	case "crash":
		return must(app.WithToken("wrong").Open(ctx, client.Opening{})), nil
	case "huge":
		return strings.Repeat("x", 2e6), nil
	case "unwritable":
		return func() {}, nil
	}
	return struct{}{}, nil
}

// A payment is one that is proposed for a new user.
type payment struct {
	conversation, id, hash string
	agent, user            *client.Client
}

func propose(mode string) payment {
	c := must(app.Open(ctx, client.Opening{User: &client.User{ID: mode}}))
	p := payment{conversation: c.ID, agent: app.WithToken(c.AgentToken), user: app.WithToken(c.UserToken)}
	p.id = must(p.agent.Propose(ctx, client.Proposal{Tool: "pay", Arguments: map[string]any{"mode": mode}, IdempotencyKey: "k"})).ID
	p.hash = must(p.user.Get(ctx, p.id)).Hash
	return p
}

func (p payment) confirm() client.Status { return must(p.user.Confirm(ctx, p.id, p.hash)).Status }

func reads() {
	fmt.Println("wrong key:", why(app.WithToken("wrong").Open(ctx, client.Opening{})))
	first := must(app.Open(ctx, client.Opening{}))
	check(app.NameUser(ctx, first.ID, client.User{ID: "ana"}))
	ana := app.WithToken(must(app.Renew(ctx, first.ID, "1h")).AgentToken)
	fmt.Println("old token:", why(app.WithToken(first.AgentToken).Tools(ctx)))
	var names []string
	for _, tool := range must(ana.Tools(ctx)) {
		names = append(names, tool.Function.Name)
	}
	slices.Sort(names)
	fmt.Println("tools:", strings.Join(names, " "))
	read := func(arguments string) (*client.Action, error) {
		return ana.Propose(ctx, client.Proposal{Tool: "echo", Arguments: arguments})
	}
	exact := must(read(`{"n": 9007199254740993, "p": 0.1234567890123456789, "text": "é <b>\n"}`))
	fmt.Println("exact:", regexp.MustCompile(`"result":(\{.*?\})`).FindStringSubmatch(exact.ForModel())[1])
	fmt.Println("broken arguments:", must(read(`{"n": `)).Status)
	fmt.Println("lost answer:", why(read(`{"text": "lose the answer"}`)))
	var many sync.WaitGroup
	for n := range 6 {
		many.Go(func() { count(string(must(read(fmt.Sprintf(`{"n": %d}`, n))).Status), 1) })
	}
	many.Wait()
	fmt.Printf("at once: %d succeeded, at most %d\n", count("succeeded", 0), 2+count("too many", 0))
}

func effects() {
	for _, mode := range []string{"ok", "refuse", "crash", "huge", "unwritable", "forged"} {
		fmt.Printf("%s: %s, ran %d\n", mode, propose(mode).confirm(), count(mode, 0))
	}

	p := propose("decline")
	check(app.MarkUntrusted(ctx, p.conversation))
	if !strings.Contains(must(app.Link(ctx, p.id)).URL, "#") || must(p.agent.Get(ctx, p.id)).Hash != "" {
		panic("the link has no secret, or the agent has the hash")
	}
	fmt.Println("wrong hash:", why(p.user.Confirm(ctx, p.id, "wrong")))
	fmt.Println("out of patience:", must(p.agent.Wait(ctx, p.id, 10*time.Millisecond)).Status)
	fmt.Println("declined:", must(p.user.Decline(ctx, p.id, p.hash)).Status)
	must(p.user.Cancel(ctx, p.id))
	fmt.Println("known key:", why(p.agent.Propose(ctx, client.Proposal{Tool: "pay", Arguments: `{"mode": "other"}`, IdempotencyKey: "k"})))

	p = propose("follow")
	waited := make(chan client.Status)
	go func() { waited <- must(p.agent.Wait(ctx, p.id, time.Hour)).Status }()
	for event, err := range p.user.Events(ctx, "") {
		switch {
		case err != nil:
			fmt.Println("revoked:", why(nil, err))
		case event.Action.Status == client.AwaitingConfirmation:
			p.confirm()
		case event.Action.Status == client.Succeeded:
			fmt.Println("followed:", event.Action.Status)
			fmt.Println("waited:", <-waited)
			check(app.Revoke(ctx, p.conversation))
		}
	}
}

func signatures() {
	var cases struct {
		Grants, Webhooks []struct {
			Name, Token, Body string
			Headers           map[string]string
		}
	}
	check(json.Unmarshal([]byte(os.Getenv("CASES")), &cases))
	verifier := grant.NewVerifier(grant.Config{KeysURL: os.Getenv("KEYS_URL") + "/.well-known/jwks.json", Audience: "shop"})
	for _, c := range cases.Grants {
		r := httptest.NewRequest(http.MethodPost, "/pay?a=%2F", strings.NewReader("{}"))
		if c.Token != "" {
			r.Header.Set(grant.Header, c.Token)
		}
		claims, err := verifier.Verify(r)
		if err != nil {
			claims.User = why(nil, err)
		}
		fmt.Printf("grant %s: %s\n", c.Name, claims.User)
	}
	for _, c := range cases.Webhooks {
		header := http.Header{}
		for name, value := range c.Headers {
			header.Set(name, value)
		}
		n, err := client.VerifyWebhook(os.Getenv("WEBHOOK_SECRET"), header, []byte(c.Body))
		if err != nil {
			n = &client.Notification{Type: why(nil, err)}
		}
		fmt.Printf("webhook %s: %s\n", c.Name, n.Type)
	}
}

func main() {
	runner := client.Runner{Backend: "app", Tools: map[string]client.Func{"echo": echo, "pay": pay}, Concurrency: 2}
	served, last := make(chan error), make(chan client.Status)
	go func() { served <- app.WithToken(os.Getenv("RUNNER_KEY")).Serve(serving, runner) }()
	reads()
	effects()
	go func() { last <- propose("stop").confirm() }()
	check(<-served)
	fmt.Println("stopped: ran", count("stop", 0))
	fmt.Println("its outcome:", <-last)
	fmt.Println("not a runner:", why(nil, app.Serve(ctx, runner)))
	signatures()
}
