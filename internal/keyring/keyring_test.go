package keyring

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/mod/sumdb/note"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRacingCreatorsGetOnePrivateRing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	if _, err := Open(dir); !errors.Is(err, ErrMissing) {
		t.Fatalf("opening nothing: %v", err)
	}
	var wg sync.WaitGroup
	fingerprints := make([]string, 16)
	for i := range fingerprints {
		wg.Go(func() { fingerprints[i] = must(Create(dir)).Fingerprint() })
	}
	wg.Wait()
	for _, got := range fingerprints {
		if want := must(Open(dir)).Fingerprint(); got != want {
			t.Errorf("a creator got ring %s; the file holds %s", got, want)
		}
	}
	for name, want := range map[string]os.FileMode{".": 0o700, FileName: 0o600, "keys.lock": 0o600} {
		if got := must(os.Stat(filepath.Join(dir, name))).Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", name, got, want)
		}
	}
}

func TestDamageIsReportedAndNeverOverwritten(t *testing.T) {
	dir := t.TempDir()
	must(Create(dir))
	path := filepath.Join(dir, FileName)
	good := must(os.ReadFile(path))
	otherKey := bytes.Replace(good, good[bytes.Index(good, []byte(`["`))+2:][:8], []byte("AAAAAAAA"), 1)
	for _, damaged := range [][]byte{{}, []byte("{}"), good[:len(good)/2], otherKey} {
		check(t, os.WriteFile(path, damaged, 0o600))
		if _, err := Create(dir); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: %v", damaged, err)
		}
		if !bytes.Equal(must(os.ReadFile(path)), damaged) {
			t.Error("the damaged file was replaced")
		}
	}
}

func TestRacingRotationsLoseNothing(t *testing.T) {
	dir := t.TempDir()
	first := must(Create(dir))
	digest := first.Digest("user", "ines")
	var wg sync.WaitGroup
	sealed := make([][]byte, 12)
	for i := range sealed {
		r := must(Open(dir))
		wg.Go(func() { sealed[i] = must(r, r.Rotate()).Seal([]byte("secret"), "row") })
	}
	wg.Wait()
	for _, s := range append(sealed, first.Seal([]byte("secret"), "row")) {
		if plain, err := first.Unseal(s, "row"); err != nil || string(plain) != "secret" {
			t.Errorf("unsealed %q, %v", plain, err)
		}
	}
	if got := len(first.GrantKeys()); got != 13 {
		t.Errorf("%d grant keys after 12 rotations", got)
	}
	if must(Open(dir)).Digest("user", "ines") != digest {
		t.Error("rotation changed a digest")
	}
}

func TestRotationChangesEveryKeyAndKeepsTheOld(t *testing.T) {
	r := Ephemeral()
	sealingID := r.SealingKeyID()
	grantID, grantKey := r.GrantKey()
	signed := must(note.Sign(&note.Note{Text: "checkpoint\n"}, r.CheckpointSigner()))
	check(t, r.Rotate())

	if r.SealingKeyID() == sealingID || !r.HasSealingKey(sealingID) || r.HasSealingKey(Ephemeral().SealingKeyID()) {
		t.Error("wrong sealing keys")
	}
	if id, key := r.GrantKey(); id == grantID || key.Equal(grantKey) || !r.GrantKeys()[grantID].Equal(grantKey.Public()) {
		t.Error("wrong grant keys")
	}
	for i, want := range []bool{false, true} {
		_, err := note.Open(signed, note.VerifierList(must(note.NewVerifier(r.CheckpointVerifiers()[i]))))
		if (err == nil) != want {
			t.Errorf("the old checkpoint under verifier %d: %v", i, err)
		}
	}
	id, _ := r.GrantKey()
	if ed25519.Verify(r.GrantKeys()[id], []byte("x"), must(r.CheckpointSigner().Sign([]byte("x")))) {
		t.Error("grants and checkpoints share a key")
	}
}

func TestAnOlderOrForeignFileIsNotAdopted(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	r := must(Create(dir))
	older := must(os.ReadFile(filepath.Join(dir, FileName)))
	check(t, r.Rotate())
	check(t, must(Create(other)).Rotate())
	id := r.SealingKeyID()
	for _, file := range [][]byte{older, must(os.ReadFile(filepath.Join(other, FileName)))} {
		check(t, os.WriteFile(filepath.Join(dir, FileName), file, 0o600))
		if !errors.Is(r.Reload(), ErrReplaced) || !errors.Is(r.Rotate(), ErrReplaced) || r.SealingKeyID() != id {
			t.Error("the ring followed a replaced file")
		}
	}
}

func TestSealedDataCannotBeReadMovedOrChanged(t *testing.T) {
	r := Ephemeral()
	sealed := r.Seal([]byte("secret"), "row 1")
	if bytes.Contains(sealed, []byte("secret")) || bytes.Equal(sealed, r.Seal([]byte("secret"), "row 1")) {
		t.Error("sealing gives the text away")
	}
	if _, err := r.Unseal(sealed, "row 2"); !errors.Is(err, ErrAltered) {
		t.Errorf("another label: %v", err)
	}
	if _, err := Ephemeral().Unseal(sealed, "row 1"); !errors.Is(err, ErrUnknownKey) {
		t.Errorf("another ring: %v", err)
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		for _, bad := range [][]byte{changed, sealed[:i]} {
			if _, err := r.Unseal(bad, "row 1"); err == nil {
				t.Errorf("damage at byte %d went unseen", i)
			}
		}
	}
}

func TestDigestsKeepTheirPartsApart(t *testing.T) {
	r, seen := Ephemeral(), map[string]bool{}
	for i, d := range []string{
		r.Digest("p", "ab", "c"), r.Digest("p", "a", "bc"), r.Digest("p", "abc"), r.Digest("p", "abc", ""),
		r.Digest("pa", "bc"), r.Digest("q", "abc"), Ephemeral().Digest("p", "abc"),
	} {
		if seen[d] || len(d) != 32 {
			t.Errorf("digest %d is %s", i, d)
		}
		seen[d] = true
	}
}

// Stored logs depend on this value, which was worked out with Python's hmac module.
func TestDigestsNeverChange(t *testing.T) {
	r := newRing("", secrets{Digest: make([]byte, secretSize)}.rotated())
	if got, want := r.Digest("user", "ines"), "dd7594966eadfdaabf29104ba3f090f2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkDigest(b *testing.B) {
	r := Ephemeral()
	for b.Loop() {
		r.Digest("user", "default", "ines")
	}
}
