//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A crowd is the agents, users and staff. They send each request to any node, and send it again until one answers.
type crowd struct {
	cluster *cluster
	serial  atomic.Int64
	actions atomic.Int64

	seen         sync.Map // the ids of actions
	acknowledged sync.Map // of state
	forgotten    atomic.Int64
}

// A state is a status that an action has had.
type state struct{ action, status string }

// A reply is a conversation or an action.
type reply struct {
	ID, Status, Hash string
	Arguments        json.RawMessage
	AgentToken       string `json:"agent_token"`
	UserToken        string `json:"user_token"`
}

var client = &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 10 * time.Second}}

// call returns the status code, or 0 if there was no whole answer.
func call(n *node, credential, request string, body any) (answer reply, code int) {
	method, path, _ := strings.Cut(request, " ")
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body) // maps of strings and numbers
	}
	req, err := http.NewRequest(method, n.url+path, bytes.NewReader(text))
	if err != nil {
		return answer, 0
	}
	req.Header.Set("Authorization", "Bearer "+credential)
	req.Header.Set("Content-Type", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return answer, 0
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK && json.NewDecoder(resp.Body).Decode(&answer) != nil {
		return reply{}, 0
	}
	return answer, resp.StatusCode
}

func (c *crowd) insist(ctx context.Context, credential, request string, body any) (reply, bool) {
	for pause := time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 200*time.Millisecond) {
		answer, code := call(c.cluster.anyNode(), credential, request, body)
		switch code {
		case 0, http.StatusServiceUnavailable:
			time.Sleep(pause)
			continue
		case http.StatusUnauthorized, http.StatusNotFound: // nothing is ever revoked or deleted
			c.forgotten.Add(1)
		case http.StatusOK:
			c.note(answer)
		}
		return answer, code == http.StatusOK
	}
	return reply{}, false
}

func (c *crowd) note(answer reply) {
	if answer.Status == "" {
		return
	}
	c.acknowledged.Store(state{answer.ID, answer.Status}, true)
	if _, known := c.seen.LoadOrStore(answer.ID, true); !known {
		c.actions.Add(1)
	}
}

func (c *crowd) open(ctx context.Context) (reply, bool) {
	user := map[string]any{"id": fmt.Sprint("user-", c.serial.Add(1))}
	return c.insist(ctx, c.cluster.appKey, "POST /v1/conversations", map[string]any{"user": user})
}

func (c *crowd) visit(ctx context.Context) {
	for ctx.Err() == nil {
		if visitor, ok := c.open(ctx); ok {
			for range 5 {
				c.act(ctx, visitor)
			}
		}
	}
}

func proposal(tool string, arguments map[string]any) any {
	return map[string]any{"tool": tool, "arguments": arguments}
}

// act takes one order through its life. Each order is acted on once, so a second effect on it is a repeat.
func (c *crowd) act(ctx context.Context, visitor reply) {
	wish := proposal([]string{"refund", "refund", "ship"}[rand.IntN(3)],
		map[string]any{"order": fmt.Sprint("order-", c.serial.Add(1)), "amount": rand.IntN(120)})
	propose := func() reply {
		a, _ := c.insist(ctx, visitor.AgentToken, "POST /v1/actions", wish)
		return a
	}
	a := sometimesTwice(propose)
	for tries := 0; tries < 2 && a.Status == "awaiting_confirmation"; tries++ {
		if a = c.answer(ctx, a.ID, visitor.UserToken, "confirm", "decline"); a.Status == "awaiting_approval" {
			a = c.answer(ctx, a.ID, c.cluster.staffKey, "approve", "reject")
		}
		if a.Status != "succeeded" || rand.IntN(10) == 0 { // the model tries again, and the user would agree again
			a = propose()
		}
	}
}

// answer is mostly yes, sometimes no, and sometimes silence.
func (c *crowd) answer(ctx context.Context, id, credential, yes, no string) reply {
	card, ok := c.insist(ctx, credential, "GET /v1/actions/"+id, nil)
	verb := yes
	switch luck := rand.IntN(50); {
	case !ok || luck == 0:
		return reply{}
	case luck == 1:
		verb = no
	default:
		c.cluster.shop.noteConsent(id, string(card.Arguments), yes == "approve")
	}
	return sometimesTwice(func() reply {
		a, _ := c.insist(ctx, credential, "POST /v1/actions/"+id+"/"+verb, map[string]any{"hash": card.Hash})
		return a
	})
}

// sometimesTwice is a double click.
func sometimesTwice(request func() reply) reply {
	var other sync.WaitGroup
	defer other.Wait()
	if rand.IntN(8) == 0 {
		other.Go(func() { request() })
	}
	return request()
}
