package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/store"
)

const extraTool = `
  tool_%[1]d:
    <<: *read
    rules:
      - {id: own, when: result.owner == user.id && args.id != "a%[1]d", then: allow}
      - {id: closed, when: result.status == "closed %[1]d", then: block}
      - {id: many, when: result.quantity > %[1]d, then: warn, say: "There are {{ result.quantity }}."}
      - {id: barred, when: 'tenant in ["x%[1]d", "y"]', then: block}
      - {id: long, when: size(args.id) > 100 + %[1]d, then: handoff}
`

func (g *gateway) writeCatalog() (string, error) {
	text, err := os.ReadFile("bench/aval.yaml")
	if err != nil {
		return "", err
	}
	for i := range g.extraTools {
		text = fmt.Appendf(text, extraTool, i)
	}
	path := filepath.Join(g.dir, "aval.yaml")
	return path, os.WriteFile(path, text, 0o600)
}

// fill stores n finished actions of many users, each with its payload, its repeat key and an event.
func fill(s *store.Store, n int) error {
	const batch = 10_000
	for range n / batch {
		err := s.Write(func(tx *store.Tx) error {
			for i := range batch {
				if err := addFinished(tx, s.Pseudonym("default", fmt.Sprint(i))); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func addFinished(tx *store.Tx, user string) error {
	a := &action.Action{
		ID: action.NewID("act", tx.Now), Tenant: "default", User: user, Tool: "touch_item", Effect: action.Execute,
		Status: action.Succeeded, Decision: action.Confirm, Rules: []string{"ask"}, Attempts: 1, CreatedAt: tx.Now,
		RepeatKey: randomKey(), TargetKey: randomKey(), Payload: &action.Payload{Given: exact.Object{"id": rand.Text()}},
	}
	if err := tx.SetAlias(a.RepeatKey, store.Alias{Action: a.ID, RepeatKey: a.RepeatKey}); err != nil {
		return err
	}
	return tx.Save(a, audit.Event{
		Kind: audit.Finished, Tenant: a.Tenant, User: user, Action: a.ID, Tool: a.Tool, Effect: a.Effect,
		Status: a.Status, Decision: a.Decision, Rules: a.Rules,
	})
}

// randomKey falls anywhere among the real keyed digests.
func randomKey() string {
	var key [16]byte
	rand.Read(key[:])
	return fmt.Sprintf("%x", key)
}
