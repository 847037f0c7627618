package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

func wantRefusal(t *testing.T, opts store.Options, words string) string {
	t.Helper()
	s, err := store.Open(t.Context(), opts)
	if err == nil {
		_ = s.Close()
	}
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v; want a refusal with %q", err, words)
	}
	return err.Error()
}

func TestNodesThatStartTogetherMigrateOnceAndShareKeys(t *testing.T) {
	opts := storetest.Options(t)
	var (
		starting     sync.WaitGroup
		fingerprints [5]string
	)
	for i := range fingerprints {
		starting.Go(func() {
			s, err := store.Open(t.Context(), opts)
			if err == nil {
				defer s.Close()
				fingerprints[i], err = s.Keys.Fingerprint(), s.Write(saving(waitingAction()))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	s := storetest.Open(t, opts)
	for _, fingerprint := range fingerprints {
		if fingerprint != s.Keys.Fingerprint() {
			t.Errorf("the nodes have different keys: %q", fingerprints)
		}
	}
	if n := chainLength(t, s); n != int64(len(fingerprints)) {
		t.Errorf("%d events; want one for each node", n)
	}
}

func TestNewerDataIsRefused(t *testing.T) {
	opts := storetest.Options(t)
	testkit.Check(t, storetest.Open(t, opts).Close())
	_, err := behindItsBack(t, opts).Exec(`INSERT INTO aval_migrations (version_id, is_applied) VALUES (99999, true)`)
	testkit.Check(t, err)
	wantRefusal(t, opts, "run a newer release")
}

func TestDataOpensOnlyWithItsOwnKeyring(t *testing.T) {
	opts := storetest.Options(t)
	testkit.Check(t, storetest.Open(t, opts).Close())
	path := filepath.Join(opts.Dir, keyring.FileName)
	own, err := os.ReadFile(path)
	testkit.Check(t, err)

	testkit.Check(t, os.Remove(path))
	wantRefusal(t, opts, "has no keyring")
	if _, err := os.Stat(path); err == nil {
		t.Fatal("new keys were made for old data")
	}
	_, err = keyring.Create(opts.Dir)
	testkit.Check(t, err)
	wantRefusal(t, opts, "belongs to another database")

	testkit.Check(t, os.WriteFile(path, own, 0o600))
	storetest.Open(t, opts)
}

func TestAMistakenPlaceIsNotTakenForANewOne(t *testing.T) {
	opts := storetest.Options(t)
	opts.Existing = true
	wantRefusal(t, opts, "there is no data")

	forgotURL := store.Options{Dir: t.TempDir()}
	_, err := keyring.Create(forgotURL.Dir)
	testkit.Check(t, err)
	wantRefusal(t, forgotURL, "pass --database")

	for _, url := range []string{"mysql://ana:hunter2@127.0.0.1/x", "postgres://ana:hunter2@127.0.0.1:port/x"} {
		if text := wantRefusal(t, store.Options{Dir: t.TempDir(), Database: url}, "not a usable URL"); strings.Contains(text, "hunter2") {
			t.Errorf("the password is in %q", text)
		}
	}
}

func TestFilesArePrivateAndPayloadsSealed(t *testing.T) {
	opts := storetest.Options(t)
	opts.Dir = filepath.Join(opts.Dir, "new folder #1?")
	a := waitingAction()
	testkit.Check(t, storetest.Open(t, opts).Write(saving(a)))
	entries, err := os.ReadDir(opts.Dir)
	testkit.Check(t, err)
	paths := []string{opts.Dir}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(opts.Dir, entry.Name()))
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		testkit.Check(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(a.Payload.Target)) {
			t.Errorf("%s holds a payload in the clear", path)
		}
	}
}

func TestAPayloadDoesNotOpenInAnotherRow(t *testing.T) {
	opts := storetest.Options(t)
	s, a, b := storetest.Open(t, opts), waitingAction(), waitingAction()
	testkit.Check(t, s.Write(saving(a)))
	testkit.Check(t, s.Write(saving(b)))
	_, err := behindItsBack(t, opts).Exec(`UPDATE payloads SET sealed = (SELECT sealed FROM payloads WHERE action_id = $1)`, a.ID)
	testkit.Check(t, err)
	_, own := s.Read(t.Context()).Action(a.ID)
	if _, moved := s.Read(t.Context()).Action(b.ID); own != nil || moved == nil {
		t.Errorf("in its own row: %v; in another: %v", own, moved)
	}
}
