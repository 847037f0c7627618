package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestARotatedKeyIsPublishedThenUsedAndTheOldOneWithdrawn(t *testing.T) {
	now, opts := clock.At(time.Unix(1_800_000_000, 0)), storetest.Options(t)
	opts.Now = now.Now
	node, command := storetest.Open(t, opts), storetest.Open(t, opts)
	old, sealed := node.Keys.NewestID(), node.Keys.Seal([]byte("kept"), "here")
	testkit.Check(t, command.RotateKeys(now.Now().Add(time.Minute), audit.Event{Kind: audit.KeysRotated}))
	next := command.Keys.NewestID()
	for _, step := range []struct {
		pause     time.Duration
		inUse     string
		published int
	}{{0, old, 2}, {time.Minute, next, 2}, {5 * time.Minute, next, 1}} {
		now.Advance(step.pause)
		testkit.Check(t, node.FollowKeys(t.Context()))
		id, _ := node.Keys.GrantKey()
		if public := node.Keys.GrantKeys(); id != step.inUse || len(public) != step.published || public[next] == nil {
			t.Errorf("signing with %s and publishing %d keys, want %+v", id, len(public), step)
		}
	}
	if plain, err := node.Keys.Unseal(sealed, "here"); string(plain) != "kept" {
		t.Errorf("what the old key sealed: %v", err)
	}
}

func TestANodeWithAStaleKeyringDoesNotStart(t *testing.T) {
	opts := storetest.Options(t)
	s, path := storetest.Open(t, opts), filepath.Join(opts.Dir, keyring.FileName)
	stale, err := os.ReadFile(path)
	testkit.Check(t, err)
	testkit.Check(t, s.RotateKeys(time.Now().Add(time.Hour), audit.Event{Kind: audit.KeysRotated}))
	testkit.Check(t, os.WriteFile(path, stale, 0o600))
	if _, err := store.Open(t.Context(), opts); !errors.Is(err, store.ErrKeyMissing) {
		t.Errorf("with the keyring from before the rotation: %v", err)
	}
}
