package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// How many logins may fail in one window.
const (
	window         = 15 * time.Minute
	triesOfName    = 5
	triesOfAddress = 50
)

// An Attempt is someone's try at a password.
type Attempt struct {
	Name, Password string
	Address        string // the client's host and port
	Device         string // from an earlier Session in this browser, if there was one
}

type counter struct {
	key   string
	limit int
}

// counters are the same whether or not the name exists. A browser in which this person has logged in before has its
// own, so that a stranger's guesses do not lock them out.
func (a Attempt) counters(s *store.Store) []counter {
	id, _, _ := strings.Cut(a.Device, ".")
	if subtle.ConstantTimeCompare([]byte(a.Device), []byte(device(s, id, a.Name))) == 1 {
		return []counter{{s.Keys.Digest("login device", id), triesOfName}}
	}
	return []counter{
		{s.Keys.Digest("login name", handleOf(a.Name)), triesOfName},
		{s.Keys.Digest("login address", network(a.Address)), triesOfAddress},
	}
}

func device(s *store.Store, id, name string) string {
	return id + "." + s.Keys.Digest("known device", id, handleOf(name))
}

// DeviceFor returns what a browser keeps to show that a person has logged in there.
func DeviceFor(s *store.Store, p *store.Principal) string { return device(s, rand.Text(), p.Name) }

// network is the client's address or, with IPv6, the block that one client holds.
func network(hostPort string) string {
	from, _ := netip.ParseAddrPort(hostPort) // all that cannot be read count as one
	address := from.Addr().Unmap()
	block, _ := address.Prefix(min(address.BitLen(), 64))
	return block.String()
}

func checkRoom(r store.Reader, counters []counter) error {
	for _, c := range counters {
		if n, err := r.LoginAttempts(c.key); err != nil {
			return err
		} else if n >= c.limit {
			return ErrThrottled
		}
	}
	return nil
}

func count(tx *store.Tx, counters []counter, n int) error {
	for _, c := range counters {
		if err := tx.CountLogin(c.key, n, window); err != nil {
			return err
		}
	}
	return nil
}

// LogIn starts a session for the right name and password.
func LogIn(ctx context.Context, s *store.Store, a Attempt) (*Session, error) {
	return withPassword(ctx, s, a, func(tx *store.Tx, p *store.Principal) (*Session, error) { return startSession(ctx, tx, p) })
}

// ChangePassword is LogIn that also replaces the password, and ends the person's other sessions.
func ChangePassword(ctx context.Context, s *store.Store, a Attempt, password string) (*Session, error) {
	hash, err := hashNewPassword(ctx, password)
	if err != nil {
		return nil, err
	}
	return withPassword(ctx, s, a, func(tx *store.Tx, p *store.Principal) (*Session, error) { return setPassword(ctx, tx, p, hash) })
}

func withPassword(
	ctx context.Context, s *store.Store, a Attempt, then func(*store.Tx, *store.Principal) (*Session, error),
) (session *Session, err error) {
	counters := a.counters(s)
	if err := checkRoom(s.Read(ctx), counters); err != nil { // a flood is refused without taking the write lock
		return nil, err
	}
	// The attempt is counted before it is judged, so that guesses sent together cannot pass the limit.
	var p *store.Principal
	var hash string
	err = s.Write(func(tx *store.Tx) (err error) {
		if err := checkRoom(tx.Reader, counters); err != nil {
			return err
		}
		if p, hash, err = passwordOf(tx.Reader, a.Name); err != nil {
			return err
		}
		return count(tx, counters, 1)
	})
	if err != nil {
		return nil, err
	}
	if right, err := matches(ctx, a.Password, hash); err != nil {
		return nil, err
	} else if !right {
		return nil, refuse(ctx, s, p, ErrWrongPassword)
	}
	err = s.Write(func(tx *store.Tx) error {
		if current, err := tx.Password(p.ID); err != nil {
			return err
		} else if current != hash { // reset or removed meanwhile
			return ErrWrongPassword
		}
		if err := count(tx, counters, -1); err != nil {
			return err
		}
		session, err = then(tx, p)
		return err
	})
	return session, err
}

// passwordOf returns an empty principal and no hash for a name that nobody has.
func passwordOf(r store.Reader, name string) (*store.Principal, string, error) {
	p, err := r.PersonByHandle(handleOf(name))
	if errors.Is(err, store.ErrNotFound) {
		p = new(store.Principal)
	} else if err != nil {
		return nil, "", err
	}
	hash, err := r.Password(p.ID)
	return p, hash, err
}

// refuse records a failed login, and returns why it failed.
func refuse(ctx context.Context, s *store.Store, p *store.Principal, why Refusal) error {
	if err := s.Append(event(ctx, nil, audit.LoginFailed, p)); err != nil {
		return err
	}
	return why
}
