package account

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

const password = "fictitious côté words"

var (
	operator      = auth.AsOperator()
	approver      = Rights{Roles: []store.Role{store.Approver}, Groups: []string{"desk"}}
	administrator = Rights{Roles: []store.Role{store.Administrator}}
)

// An office is two nodes on one database.
type office struct {
	*testing.T
	node, other *store.Store
	clock       *clock.Manual
}

func newOffice(t *testing.T) office {
	opts, now := storetest.Options(t), clock.At(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC))
	opts.Now = now.Now
	return office{t, storetest.Open(t, opts), storetest.Open(t, opts), now}
}

func (o office) hire(name string, rights Rights) *Session {
	o.Helper()
	_, link, err := Add(o.Context(), o.node, operator, name, rights)
	testkit.Check(o, err)
	session, err := Accept(o.Context(), o.other, link, "", password)
	testkit.Check(o, err)
	return session
}

func (o office) want(what string, got, want error) {
	o.Helper()
	if !errors.Is(got, want) {
		o.Errorf("%s: %v, want %v", what, got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (o office) logIn(a Attempt) error { return errorOf(LogIn(o.Context(), o.other, a)) }
func (o office) use(session *Session) error {
	return errorOf(Authenticate(o.Context(), o.other, session.Secret))
}

func TestALinkWorksOnceAndIsNoSession(t *testing.T) {
	o := newOffice(t)
	_, link, err := Add(t.Context(), o.node, operator, " Inês  Silva", approver)
	testkit.Check(t, err)
	accept := func(link, password string) error { return errorOf(Accept(t.Context(), o.node, link, "", password)) }
	o.want("no password yet", o.logIn(Attempt{Name: "Inês Silva"}), ErrWrongPassword)
	o.want("the link as a session", o.use(&Session{Secret: link}), auth.ErrCredential)
	o.want("a short password", accept(link, "short"), ErrWeakPassword)
	o.want("a repetitive one", accept(link, "abababababababab"), ErrWeakPassword)
	session, err := Accept(t.Context(), o.node, link, "", password)
	testkit.Check(t, err)
	o.want("the link again", accept(link, password), ErrBadLink)
	o.want("the session as a link", accept(session.Secret, password), ErrBadLink)
	o.want("typed on another keyboard", o.logIn(Attempt{Name: "ine\u0302s silva ", Password: "fictitious co\u0302te\u0301 words"}), nil)
	_, _, err = Add(t.Context(), o.node, operator, "INÊS SILVA", approver)
	o.want("the same name", err, ErrNameTaken)

	o.clock.Advance(SessionLife)
	o.want("an old session", o.use(session), auth.ErrCredential)
	link, err = Reset(t.Context(), o.node, operator, session.Person.ID)
	testkit.Check(t, err)
	o.want("the password from before a reset", o.logIn(Attempt{Name: "Inês Silva", Password: password}), ErrWrongPassword)
	o.clock.Advance(linkLife)
	o.want("an old link", accept(link, password), ErrBadLink)
}

func TestThereIsOneFirstAdministrator(t *testing.T) {
	o := newOffice(t)
	first, _ := FirstLink(o.node)
	second, _ := FirstLink(o.other)
	o.want("the first link", errorOf(Accept(t.Context(), o.node, first, "Ana", password)), nil)
	o.want("another node's", errorOf(Accept(t.Context(), o.node, second, "Rui", password)), ErrBadLink)
	if link, err := FirstLink(o.node); link != "" || err != nil {
		t.Errorf("with an administrator there is still a link: %v", err)
	}
}

func TestGuessesAreThrottledAlikeForEveryName(t *testing.T) {
	o := newOffice(t)
	ana := o.hire("Ana", approver)
	for _, name := range []string{"Ana", "Nobody"} {
		var judged atomic.Int32
		var guesses sync.WaitGroup
		for i := range 12 {
			guesses.Go(func() {
				guess := Attempt{Name: name, Password: "a wrong guess", Address: fmt.Sprintf("192.0.2.%d:1", i)}
				if _, err := LogIn(t.Context(), []*store.Store{o.node, o.other}[i%2], guess); errors.Is(err, ErrWrongPassword) {
					judged.Add(1)
				} else {
					o.want("a guess too many", err, ErrThrottled)
				}
			})
		}
		if guesses.Wait(); judged.Load() != triesOfName {
			t.Errorf("%d guesses at %s were judged, want %d", judged.Load(), name, triesOfName)
		}
	}
	right := Attempt{Name: "Ana", Password: password, Device: DeviceFor(o.node, &store.Principal{Name: "Rui"})}
	o.want("the right password, in someone else's browser", o.logIn(right), ErrThrottled)
	o.want("in her own", o.logIn(Attempt{Name: "Ana", Password: password, Device: DeviceFor(o.node, ana.Person)}), nil)
	o.clock.Advance(window)
	for range triesOfName + 1 {
		o.want("later", o.logIn(right), nil)
	}

	records, err := o.node.Read(t.Context()).Records(0, 100)
	testkit.Check(t, err)
	var log strings.Builder
	for _, rec := range records {
		log.Write(rec.Body)
	}
	if text := log.String(); strings.Count(text, "login_failed") != 2*triesOfName || strings.Contains(text, "Nobody") || !strings.Contains(text, "logged_in") {
		t.Errorf("the log holds %s", text)
	}
}

func TestOneNetworkCannotTryNameAfterName(t *testing.T) {
	o := newOffice(t)
	testkit.Check(t, o.node.Write(func(tx *store.Tx) error {
		return count(tx, Attempt{Address: "[2001:db8::1]:1"}.counters(o.node)[1:], triesOfAddress-1)
	}))
	o.want("the last try", o.logIn(Attempt{Name: "a", Address: "[2001:db8::2]:2"}), ErrWrongPassword)
	o.want("one more", o.logIn(Attempt{Name: "b", Address: "[2001:db8::3]:3"}), ErrThrottled)
	o.want("from elsewhere", o.logIn(Attempt{Name: "b", Address: "192.0.2.1:4"}), ErrWrongPassword)
}

func TestChangingAPasswordEndsOtherSessions(t *testing.T) {
	o := newOffice(t)
	old := o.hire("Ana", approver)
	o.want("without the old one", errorOf(ChangePassword(t.Context(), o.node, Attempt{Name: "Ana"}, password+"2")), ErrWrongPassword)
	current, err := ChangePassword(t.Context(), o.node, Attempt{Name: "Ana", Password: password}, password+"2")
	testkit.Check(t, err)
	o.want("the old session", o.use(old), auth.ErrCredential)
	o.want("the new one", o.use(current), nil)
}

func TestAnAdministratorGivesNoMoreThanTheyHave(t *testing.T) {
	o := newOffice(t)
	north := Rights{Roles: administrator.Roles, Tenants: []string{"north"}}
	local, global, plain := as(o.hire("Ana", north).Person), o.hire("Rui", administrator).Person, as(o.hire("Eva", approver).Person)
	ctx := t.Context()
	_, _, err := Add(ctx, o.node, local, "Leo", approver)
	o.want("adding for all tenants", err, ErrNotAllowed)
	_, _, err = Add(ctx, o.node, operator, "Leo", Rights{Roles: []store.Role{store.App}})
	o.want("adding an app", err, ErrBadRoles)
	o.want("widening her own rights", errorOf(SetRights(ctx, o.node, local, local.Principal.ID, administrator)), ErrNotAllowed)
	o.want("resetting a wider account", errorOf(Reset(ctx, o.node, local, global.ID)), store.ErrNotFound)
	o.want("removing herself", Remove(ctx, o.node, local, local.Principal.ID), ErrOwnAccount)
	o.want("an approver promoting herself", errorOf(SetRights(ctx, o.node, plain, plain.Principal.ID, administrator)), ErrNotAllowed)
	if people, err := List(ctx, o.node, local); err != nil || len(people) != 1 {
		t.Errorf("she sees %d people, want herself: %v", len(people), err)
	}
}

func TestRightsFollowTheProviderButARemovalHolds(t *testing.T) {
	o := newOffice(t)
	provider := &oidc.Provider{Config: oidc.Config{Issuer: "https://id.example", Approvers: []string{"desk"}}}
	admit := func(groups ...string) (*Session, error) {
		return Admit(t.Context(), o.node, provider, &oidc.Identity{Subject: "s1", Name: "Ana", Groups: groups})
	}
	o.want("in no group", errorOf(admit()), ErrNoAccess)
	session, err := admit("desk")
	testkit.Check(t, err)
	o.want("after leaving the group", errorOf(admit("other")), ErrNoAccess)
	o.want("her earlier session", o.use(session), auth.ErrCredential)

	session, err = admit("desk")
	testkit.Check(t, err)
	testkit.Check(t, Remove(t.Context(), o.node, operator, session.Person.ID))
	o.want("her session, once removed", o.use(session), auth.ErrCredential)
	o.want("her next login", errorOf(admit("desk")), ErrNoAccess)
	o.want("a reset", errorOf(Reset(t.Context(), o.node, operator, session.Person.ID)), nil)
	if again, err := admit("desk"); err != nil || again.Person.ID == session.Person.ID {
		t.Errorf("she must come back under a new account, so that old approvals stay withdrawn: %v", err)
	}
}
