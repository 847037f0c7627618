package grant

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	// DefaultMaxBody is the default of Config.MaxBody.
	DefaultMaxBody = 4 << 20

	maxToken  = 16 << 10
	clockSkew = 10 * time.Second
)

// A Config says which grants to accept. Only KeysURL and Audience are required; without them all are refused.
type Config struct {
	// KeysURL is Aval's /.well-known/jwks.json. Whoever answers there can mint grants: use HTTPS or loopback.
	KeysURL string
	// Audience is this backend's audience in the catalogue, which by default is its name.
	Audience string
	// StrippedPrefix is what a proxy takes off the front of the path, such as "/api". [http.StripPrefix] needs none.
	StrippedPrefix string
	// MaxBody is the largest body, in bytes, that is read to check its digest.
	MaxBody int64
	// Memory remembers used grants. The default is this process's own; replicas need one that they share.
	Memory Memory
	// Client fetches the keys. The default is [http.DefaultClient].
	Client *http.Client
	// Now is the clock. The default is [time.Now].
	Now func() time.Time
	// OnRefusal, if set, is told why Middleware refused a request. The error holds no part of the grant.
	OnRefusal func(r *http.Request, err error)
}

// A Verifier checks grants. It is safe for concurrent use.
type Verifier struct {
	cfg  Config
	keys *keyCache
}

// NewVerifier returns a Verifier. It fetches the keys when it first needs them, so Aval may start later.
func NewVerifier(cfg Config) *Verifier {
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	if cfg.Memory == nil {
		cfg.Memory = NewMemory(DefaultCapacity, cfg.Now)
	}
	cfg.MaxBody = cmp.Or(cfg.MaxBody, DefaultMaxBody)
	cfg.StrippedPrefix = strings.TrimSuffix(cfg.StrippedPrefix, "/")
	return &Verifier{cfg, &keyCache{url: cfg.KeysURL, client: cmp.Or(cfg.Client, http.DefaultClient), now: cfg.Now}}
}

// Verify checks the grant of a request, and uses it up. It reads the body and puts it back. Its error wraps a
// [*Refusal].
func (v *Verifier) Verify(r *http.Request) (Claims, error) {
	return v.verify(r.Context(), r.Header.Values(Header), func() (string, error) {
		body, err := v.readBody(r)
		return Digest(r.Method, v.cfg.StrippedPrefix+requestURI(r), body), err
	})
}

// verify asks for the request's digest only once the grant is known to be Aval's.
func (v *Verifier) verify(ctx context.Context, tokens []string, digestOfRequest func() (string, error)) (Claims, error) {
	c, err := v.signedClaims(tokens)
	if err != nil {
		return Claims{}, err
	}
	if c.Audience == "" || c.Audience != v.cfg.Audience {
		return Claims{}, ErrWrongAudience
	}
	digest, err := digestOfRequest()
	if err != nil {
		return Claims{}, err
	}
	if c.Digest != digest {
		return Claims{}, ErrWrongRequest
	}
	// The clock comes after the body, or a slow sender could outwait the memory of a grant's first use.
	if err := v.use(ctx, c); err != nil {
		return Claims{}, err
	}
	return c, nil
}

func (v *Verifier) signedClaims(tokens []string) (Claims, error) {
	if len(tokens) == 0 {
		return Claims{}, ErrMissing
	}
	if len(tokens) > 1 || len(tokens[0]) > maxToken {
		return Claims{}, ErrInvalid
	}
	jws, err := jose.ParseSignedCompact(tokens[0], []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return Claims{}, ErrInvalid
	}
	header := jws.Signatures[0].Protected
	if header.ExtraHeaders[jose.HeaderType] != Type {
		return Claims{}, ErrInvalid
	}
	key, err := v.keys.get(header.KeyID)
	if err != nil {
		return Claims{}, err
	}
	var p payload
	signed, err := jws.Verify(key)
	if err != nil || json.Unmarshal(signed, &p) != nil || p.ID == "" {
		return Claims{}, ErrInvalid
	}
	return p.claims(), nil
}

func (v *Verifier) readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil || r.Body == http.NoBody {
		return nil, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, v.cfg.MaxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, ErrTooLarge
	}
	if err != nil {
		return nil, ErrWrongRequest
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body, nil
}

// requestURI returns the path and query as they arrived. Unlike r.URL, r.RequestURI survives routers and
// http.StripPrefix; but it is empty or a whole URL on a request that was made up in a test.
func requestURI(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}

func (v *Verifier) use(ctx context.Context, c Claims) error {
	now := v.cfg.Now()
	switch {
	case c.Expires.Sub(c.IssuedAt) > MaxLifetime:
		return ErrTooLong
	case c.IssuedAt.After(now.Add(clockSkew)):
		return ErrEarly
	case !now.Before(c.Expires):
		return ErrExpired
	}
	first, err := v.cfg.Memory.FirstUse(ctx, c.ID, c.Expires.Sub(now)+clockSkew)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if !first {
		return ErrReused
	}
	return nil
}
