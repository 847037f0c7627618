package keyring

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"
)

var (
	// ErrUnknownKey means that the data was sealed by a key that this ring lacks. Bring the key file up to date.
	ErrUnknownKey = errors.New("sealed with a key that is not in " + FileName)
	// ErrAltered means that the data is not what was sealed under this label. Do not use it.
	ErrAltered = errors.New("sealed data is damaged, or belongs elsewhere")
)

// Sealed data starts with the key's id and a random nonce, which is long enough never to repeat.
const headerSize = idSize + chacha20poly1305.NonceSizeX

// Seal encrypts plain with XChaCha20-Poly1305. The label names the place where the result is kept, so that it cannot
// be moved to another.
func (r *Ring) Seal(plain []byte, label string) []byte {
	g := r.current()
	header := make([]byte, headerSize, headerSize+len(plain)+chacha20poly1305.Overhead)
	copy(header, g.id)
	_, _ = rand.Read(header[idSize:]) // never fails
	return g.sealer.Seal(header, header[idSize:], plain, []byte(label))
}

// Unseal decrypts what Seal returned for the same label.
func (r *Ring) Unseal(sealed []byte, label string) ([]byte, error) {
	if len(sealed) < headerSize {
		return nil, ErrAltered
	}
	id, nonce, box := sealed[:idSize], sealed[idSize:headerSize], sealed[headerSize:]
	g := r.generation(id)
	if g == nil { // another process may have rotated the keys
		if err := r.Reload(); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnknownKey, err)
		}
		if g = r.generation(id); g == nil {
			return nil, ErrUnknownKey
		}
	}
	plain, err := g.sealer.Open(nil, nonce, box, []byte(label))
	if err != nil {
		return nil, ErrAltered
	}
	return plain, nil
}

func (r *Ring) generation(id []byte) *generation {
	for _, g := range r.generations() {
		if bytes.Equal(g.id, id) {
			return g
		}
	}
	return nil
}

// SealingKeyID identifies the key that Seal uses now. It is no secret.
func (r *Ring) SealingKeyID() string { return r.current().name }

// HasSealingKey reports whether the ring, as last loaded, holds the key with this id.
func (r *Ring) HasSealingKey(id string) bool { return r.named(id) != nil }
