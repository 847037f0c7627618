package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
	"github.com/aval-gateway/aval/internal/testkit/oidctest"
)

func consoleServer(t *testing.T, env ...string) *server {
	shop, err := os.ReadFile("../internal/console/testdata/shop.yaml")
	testkit.Check(t, err)
	return newServer(t, string(shop), append(env, "SHOP_URL=http://127.0.0.1:1")...).serve()
}

func TestTheFirstAdministratorAddsAColleague(t *testing.T) {
	t.Parallel()
	const password = "four fictitious long words"
	page := browsertest.New(t)
	s := consoleServer(t)
	page.Go(s.prints(`http://[\d.:]+/console/welcome\?link=\w+`))
	page.Audit("welcome")
	page.Fill("[name=name]", "Eva")
	page.Fill("[name=new_password]", password)
	page.Enter()
	page.Follow(`[href="/console/people"]`)
	page.Follow("#add")
	page.Fill("[name=name]", "Ana")
	page.Click("[value=desk]")
	page.Follow("#save")
	page.Audit("invitation")

	ana := page.Another()
	ana.Go(browsertest.Eval[string](page, `document.querySelector("#link").value`))
	ana.Follow("[value=pt]")
	ana.Fill("[name=new_password]", password)
	ana.Enter()
	ana.Shows("Por tratar")
	if users, keys := s.aval("users", "list"), s.aval("keys", "list"); !strings.Contains(users, "desk") || strings.Contains(keys, "Ana") {
		t.Errorf("people and keys are not listed apart:\n%s\n%s", users, keys)
	}

	key := s.aval("keys", "create", "--role", "administrator", "--name", "Script")
	added := s.call(key, "POST /v1/users", `{"name": "Rui", "roles": ["auditor"]}`)
	if !strings.HasPrefix(added.text("link"), s.url+"/console/welcome") || s.call(s.appKey, "GET /v1/users", "").code != http.StatusForbidden {
		t.Errorf("the API must add people, for administrators alone: %s", added.body)
	}
	s.aval("users", "set", "rui", "--role", "approver", "--group", "desk")
	s.aval("users", "remove", "ana")
	ana.Shows("Esta página deixou de ser atualizada")
	ana.Follow("#offline a")
	ana.Fill("[name=name]", "Ana")
	ana.Fill("[name=password]", password)
	ana.Enter()
	ana.Shows("O nome ou a palavra-passe estão errados.")
}

func TestStaffLogInThroughARealProvider(t *testing.T) {
	t.Parallel()
	provider := oidctest.Start(t, oidctest.Accounts{
		"s1": {"name": "Ana Costa", "groups": []string{"front-desk"}, "customer": "ana"},
		"s2": {"name": "A visitor", "groups": []string{}, "customer": "visitor"},
	}, "/console/oidc/callback")
	page := browsertest.New(t)
	s := consoleServer(t, "AVAL_OIDC_ISSUER="+provider.Issuer, "AVAL_OIDC_CLIENT_ID="+oidctest.ClientID,
		"AVAL_OIDC_CLIENT_SECRET="+oidctest.ClientSecret, "AVAL_OIDC_APPROVERS=front-desk=desk", "AVAL_OIDC_USER_CLAIM=customer")
	waiting := func(customer string) string {
		c := s.openFor(customer)
		id := c.propose("refund", `{"order": "A1", "amount": 42}`).text("id")
		return s.url + "/console/actions/" + wantStatus(t, c.confirm(id), "awaiting_approval")
	}
	logIn := func(page *browsertest.Page, account, url string) {
		page.Go(url)
		page.Follow("#provider")
		page.Fill("[name=account]", account)
		page.Enter()
	}

	logIn(page, "s1", waiting("ines"))
	page.Shows("Ana Costa", "Order A1")
	if !page.Has("#approve") {
		t.Error("her group at the provider does not let her approve")
	}
	page.Go(waiting("ana"))
	page.Shows("This is your own request")

	stranger := page.Another()
	logIn(stranger, "s2", s.url+"/console/")
	stranger.Shows("Your account has no access")
	stranger.Audit("no-access")
}

func TestTheDemoOpensTheConsoleWithSomethingInEachQueue(t *testing.T) {
	t.Parallel()
	page := browsertest.New(t)
	page.Go(start(t, nil, "demo", "--listen", "127.0.0.1:0").prints(`console, signed in: (\S+)\n`))
	if filled := browsertest.Eval[bool](page, `[...document.querySelectorAll(".tabs a")].filter(a => a.querySelector(".count")).length == 5`); !filled {
		t.Errorf("a queue is empty:\n%s", page.Text())
	}
	page.Screenshot("demo-inbox")
	page.Follow(".list a")
	page.Resize(1200, 780)
	page.Screenshot("demo-review")
	page.Follow("#approve")
	page.Shows("This was carried out.")
}

func TestTheManualsUserCommandsWork(t *testing.T) {
	t.Parallel()
	script := exec.Command("sh", "-ec", blocks(t, "../docs/console.md", "sh")[0])
	script.Dir, script.Env = t.TempDir(), append(os.Environ(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	if out, err := script.CombinedOutput(); err != nil || !strings.Contains(string(out), "Removed Ana Costa.") {
		t.Errorf("%v:\n%s", err, out)
	}
}
