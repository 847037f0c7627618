// Package grant lets a backend check that a request comes from Aval, and was permitted exactly as it arrived.
//
// Every call from Aval carries a grant in the Aval-Grant header: a signed statement that this user of this tenant may
// use this tool, once, with these bytes, within a minute. Put [Verifier.Middleware] in front of your handlers and
// read the user from [FromContext]. The backend then needs no secret, only the address of Aval's public keys.
package grant

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	// Header is the request header that carries a grant.
	Header = "Aval-Grant"
	// Type is a grant's typ, which tells it from any other JWT.
	Type = "aval-grant+jwt"
	// MaxLifetime is the longest that a grant may last.
	MaxLifetime = time.Minute
	// MaxTarget is the longest target, in bytes, that a grant spells out. Servers limit the size of headers, so a
	// longer one is written as "sha256:" and its digest in base64url.
	MaxTarget = 512
)

var base64url = base64.RawURLEncoding

// Claims are what a grant says.
type Claims struct {
	Audience string // the backend that it is meant for
	Tenant   string
	User     string // the app's id for the user, if Verified; otherwise a random value
	Verified bool   // false for an anonymous visitor
	Tool     string
	Target   string // the object acted on, if there is one
	Action   string // the action's id, which is the same on every attempt
	Digest   string // of the request; see [Digest]
	ID       string // of this grant alone
	IssuedAt time.Time
	Expires  time.Time
}

// payload is Claims as they are written in the token.
type payload struct {
	Audience string `json:"aud"`
	Tenant   string `json:"tenant"`
	User     string `json:"sub"`
	Verified bool   `json:"verified"`
	Tool     string `json:"tool"`
	Target   string `json:"target,omitempty"`
	Action   string `json:"action"`
	Digest   string `json:"digest"`
	ID       string `json:"jti"`
	IssuedAt int64  `json:"iat"`
	Expires  int64  `json:"exp"`
}

func (p payload) claims() Claims {
	return Claims{p.Audience, p.Tenant, p.User, p.Verified, p.Tool, p.Target, p.Action, p.Digest, p.ID,
		time.Unix(p.IssuedAt, 0), time.Unix(p.Expires, 0)}
}

func (c Claims) payload() payload {
	return payload{c.Audience, c.Tenant, c.User, c.Verified, c.Tool, c.Target, c.Action, c.Digest, c.ID,
		c.IssuedAt.Unix(), c.Expires.Unix()}
}

// Digest identifies a request. requestURI is the escaped path with its query, byte for byte as it is sent.
func Digest(method, requestURI string, body []byte) string {
	h := sha256.New()
	h.Write([]byte(method + "\n" + requestURI + "\n"))
	h.Write(body)
	return base64url.EncodeToString(h.Sum(nil))
}

// Sign mints a grant. A backend needs it only in its tests. Left empty, ID is random, IssuedAt is now, and Expires is
// MaxLifetime after IssuedAt.
func Sign(keyID string, key ed25519.PrivateKey, c Claims) (string, error) {
	if c.ID == "" {
		c.ID = rand.Text()
	}
	if c.IssuedAt.IsZero() {
		c.IssuedAt = time.Now()
	}
	if c.Expires.IsZero() {
		c.Expires = c.IssuedAt.Add(MaxLifetime)
	}
	if len(c.Target) > MaxTarget {
		sum := sha256.Sum256([]byte(c.Target))
		c.Target = "sha256:" + base64url.EncodeToString(sum[:])
	}
	if c.Expires.Sub(c.IssuedAt) > MaxLifetime {
		return "", ErrTooLong
	}
	if len(key) != ed25519.PrivateKeySize {
		return "", errors.New("grant: not an Ed25519 private key")
	}
	// This runs for every call, so it is written out, and costs little more than the signature.
	kid, _ := json.Marshal(keyID) // strings, numbers and booleans always marshal
	body, _ := json.Marshal(c.payload())
	token := make([]byte, 0, 1024)
	token = base64url.AppendEncode(token, []byte(`{"alg":"EdDSA","typ":"`+Type+`","kid":`+string(kid)+`}`))
	token = base64url.AppendEncode(append(token, '.'), body)
	signature := ed25519.Sign(key, token)
	return string(base64url.AppendEncode(append(token, '.'), signature)), nil
}

// KeySet returns the JWKS document that publishes these keys, by id.
func KeySet(keys map[string]ed25519.PublicKey) []byte {
	set := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{}}
	for _, id := range slices.Sorted(maps.Keys(keys)) {
		set.Keys = append(set.Keys, jose.JSONWebKey{Key: keys[id], KeyID: id, Algorithm: string(jose.EdDSA), Use: "sig"})
	}
	document, _ := json.Marshal(set) // Ed25519 keys always marshal
	return document
}
