// Package keyring holds Aval's secrets, in one file of the data directory and so outside the database.
//
// The key for digests never changes, since the log must stay searchable by them. The keys that seal payloads, sign
// grants and sign checkpoints come in generations: one is in use, and none is ever dropped, so rotating loses
// nothing.
package keyring

import (
	"bytes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/mod/sumdb/note"
)

const (
	secretSize = 32
	idSize     = 8
)

// A Ring is the keys of one data directory. It is safe for concurrent use.
type Ring struct {
	dir         string // empty if there is no file
	fingerprint string
	digesters   sync.Pool

	changing sync.Mutex
	keys     atomic.Pointer[keys]
	choice   atomic.Pointer[choice] // nil for the newest generation
}

// keys are one version of the file, ready for use. They never change.
type keys struct {
	secrets
	generations []*generation // newest first
}

// A generation is three independent keys, derived from one seed.
type generation struct {
	id                 []byte
	name               string // the id, as hex
	sealer             cipher.AEAD
	grant              ed25519.PrivateKey
	checkpoint         note.Signer
	checkpointVerifier string
}

// Ephemeral returns a new ring that is kept in memory alone.
func Ephemeral() *Ring { return newRing("", newSecrets()) }

func newRing(dir string, s secrets) *Ring {
	r := &Ring{dir: dir, fingerprint: hex.EncodeToString(derive(s.Digest, "fingerprint", idSize))}
	key := derive(s.Digest, "digest", secretSize)
	r.digesters.New = func() any { return &digester{mac: hmac.New(sha256.New, key)} }
	r.use(s)
	return r
}

func (r *Ring) use(s secrets) {
	k := &keys{secrets: s}
	for _, seed := range slices.Backward(s.Seeds) {
		k.generations = append(k.generations, newGeneration(seed, "aval-"+r.fingerprint))
	}
	r.keys.Store(k)
}

func newGeneration(seed []byte, logName string) *generation {
	id := derive(seed, "id", idSize)
	signer, verifier, err := note.GenerateKey(bytes.NewReader(derive(seed, "checkpoint", ed25519.SeedSize)), logName)
	return &generation{
		id:                 id,
		name:               hex.EncodeToString(id),
		sealer:             must(chacha20poly1305.NewX(derive(seed, "sealing", chacha20poly1305.KeySize))),
		grant:              ed25519.NewKeyFromSeed(derive(seed, "grant", ed25519.SeedSize)),
		checkpoint:         must(note.NewSigner(must(signer, err))),
		checkpointVerifier: verifier,
	}
}

func (r *Ring) generations() []*generation { return r.keys.Load().generations }

// A choice is the generation in use, and the oldest whose grant key is still published.
type choice struct{ current, oldest *generation }

func (r *Ring) current() *generation {
	if c := r.choice.Load(); c != nil {
		return c.current
	}
	return r.generations()[0]
}

// Use keeps to one generation, whatever is added later, and withdraws the grant keys from before oldest. Both must
// be among IDs.
func (r *Ring) Use(id, oldest string) {
	r.choice.Store(&choice{r.named(id), r.named(oldest)})
}

func (r *Ring) named(id string) *generation {
	for _, g := range r.generations() {
		if g.name == id {
			return g
		}
	}
	return nil
}

// IDs names the generations, newest first. They are no secret.
func (r *Ring) IDs() (ids []string) {
	for _, g := range r.generations() {
		ids = append(ids, g.name)
	}
	return ids
}

// NewestID names the generation that was added last.
func (r *Ring) NewestID() string { return r.generations()[0].name }

// Fingerprint identifies the ring across rotations. It is no secret.
func (r *Ring) Fingerprint() string { return r.fingerprint }

// GrantKey returns the key that signs grants now.
func (r *Ring) GrantKey() (id string, key ed25519.PrivateKey) {
	g := r.current()
	return g.name, g.grant
}

// GrantKeys returns the public half of every grant key that is not withdrawn, by id.
func (r *Ring) GrantKeys() map[string]ed25519.PublicKey {
	public := map[string]ed25519.PublicKey{}
	for _, g := range r.generations() {
		public[g.name] = g.grant.Public().(ed25519.PublicKey)
		if c := r.choice.Load(); c != nil && c.oldest.name == g.name {
			break
		}
	}
	return public
}

// CheckpointSigner returns the key that signs checkpoints now.
func (r *Ring) CheckpointSigner() note.Signer { return r.current().checkpoint }

// CheckpointVerifiers returns the public half of every checkpoint key, newest first, as [note.NewVerifier] takes them.
func (r *Ring) CheckpointVerifiers() []string {
	var verifiers []string
	for _, g := range r.generations() {
		verifiers = append(verifiers, g.checkpointVerifier)
	}
	return verifiers
}

func derive(secret []byte, use string, size int) []byte {
	return must(hkdf.Expand(sha256.New, secret, "aval "+use, size))
}

func random(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.Read(b) // never fails
	return b
}

// must is for calls that fail only on a wrong size or name, all of which are constants here.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
