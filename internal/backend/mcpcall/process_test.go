package mcpcall

import (
	"slices"
	"testing"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestAnAuthorsNameIsNoCredential(t *testing.T) {
	got := secretsIn(map[string]string{
		"GIT_AUTHOR_NAME": "A Fictitious Name", "AUTHORIZATION": "the-first-one", "SHOP_AUTH": "the-second", "OAUTH_ID": "the-third",
	})
	if !slices.Equal(got, []string{"the-first-one", "the-second", "the-third"}) {
		t.Errorf("taken for credentials: %q", got)
	}
}

func TestAKeyInTheQueryOfAnAddressIsACredential(t *testing.T) {
	const address = "https://wiki.example/mcp?toolset=everything&apiKey=fictitious%2Fkey"
	s := &session{config: catalog.NewMCPBackend("wiki", catalog.MCPBackend{URL: address})}
	testkit.Check(t, openHTTP(s, Options{}))
	defer s.close()
	for _, remove := range []func(any) any{s.secrets().Remove, secretsIn(map[string]string{"WIKI": address}).Remove} {
		if got := remove("everything fictitious/key fictitious%2Fkey"); got != "everything [removed] [removed]" {
			t.Error(got)
		}
	}
}
