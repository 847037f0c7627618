package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheConsoleSaysWhenCataloguesDiffer(t *testing.T) {
	s := newShop(t)
	ana, eva := s.hire("Ana", desk), s.hire("Eva", boss)
	for _, second := range []string{"new", "old"} {
		testkit.Check(t, s.Store.Announce("first", "old"))
		testkit.Check(t, s.Store.Announce("second", second))
		for name, page := range map[string]reply{"inbox": eva.send(root, nil), "catalogue": ana.send(root+"catalogue", nil)} {
			if said := strings.Contains(page.body, "do not all have the same rules"); said != (second == "new") {
				t.Errorf("with the catalogues old and %s, the %s warns: %t", second, name, said)
			}
		}
	}
}

func TestTheTimelineHasOneTimeZone(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "A1", "amount": 42}`)
	page := s.hire("Eva", boss).send(root+"log/"+id, nil)
	page.want(t, http.StatusOK, ": Monday 4 January 2027, 10:00 (Europe/Paris).", "2027-01-04 10:00:00")
}

func TestAvalsOwnToolsAreNamedInTheReadersLanguage(t *testing.T) {
	s := newShop(t)
	s.Propose(s.Conversation("ines"), catalog.AskForPerson, `{"request": "Her parcel came twice."}`)
	eva := s.hire("Eva", boss)
	for _, page := range []string{"log", "overview"} {
		eva.send(root+page, nil, "Accept-Language", "fr").want(t, http.StatusOK, "Demander une personne")
	}
}
