package sources

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

func sheetOf(name, text string) *Sheet { return folder{}.build(name, []byte(text)) }

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = "---\ntitle: Été\nreview: 2027-06-30\nauthor: someone\nfacts:\n  hours: {saturday: 9:00-12:00}\n  open: no\n  fee: 1.10\n" +
		"phone.desk: 0199001234\n---\n\nOuvert l'été.\n"
	want := sheetOf("a.md", text)
	if got := fmt.Sprint(want.Title, want.Review, want.Problems == nil, want.wording()); got !=
		"Été2027-06-30trueÉté\nOuvert l'été.\nhours.saturday: 9:00-12:00\nopen: no\nfee: 1.10\nphone.desk: 0199001234" {
		t.Fatalf("read as %q", got)
	}
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for i, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), norm.NFD.String(text), little, big} {
		if got := sheetOf("a.md", saved); got.Digest != want.Digest || got.wording() != want.wording() {
			t.Errorf("variant %d reads as %q", i, got.wording())
		}
	}
}

func TestMistakesInASheetHaveACauseAndAPlace(t *testing.T) {
	for text, want := range map[string]string{
		"Ouvert l'\xe9t\xe9":                        "a.md:1:1: the file is not UTF-8",
		"---\ntitle: x\n":                           "a.md:1:1: the front matter has no end",
		"---\ntitle: x\nreview: 01/02/2027\n---\n":  "a.md:3:9: `review` must be a date",
		"---\nrequire: kind\n---\n":                 "did you mean `requires`",
		"---\nhours:\n  saturday: 9h\n---\n":        `a.md:2:1: unknown key "hours"`,
		"---\na.b: 1\nfacts: {A: {b: 2}}\n---\n":    "is stated twice",
		"---\nattachments: [../secret.pdf]\n---\n":  "is not a file in the folder",
		"---\nattachments: [.git/config]\n---\n":    "is not a file in the folder",
		strings.Repeat("a ", MaxSheet/2) + "longer": "larger than 512 KiB",
	} {
		if got := parse("a.md", []byte(text)).Problems.Error(); !strings.Contains(got, want) {
			t.Errorf("%.40q: %q; want %q", text, got, want)
		}
	}
}

func TestSearchCopesWithAccentsAndPlurals(t *testing.T) {
	pairs := [][2]string{
		{"pièce", "PIECES"}, {"travaux", "travail"}, {"journal", "journaux"}, {"bureaux", "bureau"}, {"œuvre", "oeuvres"},
		{"délais", "delai"}, {"library", "libraries"}, {"taxes", "tax"}, {"address", "addresses"},
		{"certidão", "certidoes"}, {"papéis", "papel"}, {"animal", "animais"}, {"viagens", "viagem"}, {"mês", "meses"},
	}
	sheets := map[string]*Sheet{}
	for i, pair := range pairs {
		sheets[pair[0]] = sheetOf(fmt.Sprint(i, ".md"), "Le "+pair[0]+" de la commune")
	}
	sh := newShelf(sheets)
	for _, pair := range pairs {
		if got := sh.Search("de "+norm.NFD.String(pair[1])+` "?* OR`, 5); len(got) != 1 || got[0] != sheets[pair[0]] {
			t.Errorf("%s finds %d sheets; want only that with %s", pair[1], len(got), pair[0])
		}
	}
}

func TestRareWordsAndTitlesRankFirst(t *testing.T) {
	sh := newShelf(map[string]*Sheet{
		"a": sheetOf("a.md", "# Piscine\n\nLes horaires de la mairie, la mairie, la mairie."),
		"b": sheetOf("b.md", "# Stationnement\n\nDevant la mairie, près de la piscine."),
		"c": sheetOf("c.md", "# Conseil\n\nÀ la mairie, à la mairie, à la mairie."),
	})
	if got := sh.Search("piscine mairie", 2); len(got) != 2 || got[0].Name != "a.md" || got[1].Name != "b.md" {
		t.Errorf("got %v", got)
	}
}

func TestFiguresThatNoSheetHolds(t *testing.T) {
	sheet := sheetOf("a.md", "Ouvert de 8 h 30 à midi et de 14h à 17\u00a0h, sauf le 1er mai et le 14/07/2027. "+
		"**86** €, 12,50 euros ou 1 200 €. Tél. 01 99 00 12 34, +351 210 000 001 ou le 3939.")
	for text, want := range map[string]string{
		"8:30, 08h30, 8.30am, 12:00, noon, 2 p.m., 17 heures, às 14 horas, 14-17h": "",
		"May 1st, 1 de maio, 14 juillet 2027, 2027-07-14, July 14, 2027, 14/7":     "",
		"€86, 86,00 €, EUR 12.50, 12€50, 1.200 euros, €1,200.00":                   "",
		"01.99.00.12.34, +33 (0)1 99 00 12 34, 210 000 001, appelez le 3939":       "",
		"2 photos, 6 mois, cet après-midi, 9 hôtels, 75001 Paris, in May":          "",
		"Été : de 9h à 17h, ou 8 h 45, ou 5am":                                     "9h|8 h 45|5am",
		"de 10 à 12h": "10",
		"le 15 août, le 14 juillet 2028, du 2 au 14 juillet, June 3rd": "15 août|14 juillet 2028|2|June 3rd",
		"6 €, 50 €, $86, 120 euros, 6 €":                               "6 €|50 €|$86|120 euros",
		"01 99 00 12 35, +34 210 000 001, call 112":                    "01 99 00 12 35|+34 210 000 001|112",
	} {
		if got := strings.Join(unsupported(text, []*Sheet{sheet}), "|"); got != want {
			t.Errorf("%s: %q; want %q", text, got, want)
		}
	}
}

func TestFactsAreComparedByMeaning(t *testing.T) {
	groups := [][]string{
		{"9:00-12:00", "09h00 – 12h00", "de 9 h à 12 h", "9am to noon", "das 9h às 12h", "9-12h"},
		{"9:00-12:30"}, {"12:00-9:00"}, {"Fermé", "ferme"}, {"non fermé"}, {"86 €", "€86.00"}, {"86 $"}, {"86"}, {"-86"}, {"< 86"},
		{"zone A"}, {"zone E"}, {"1.5"}, {"15"}, {"mardi|lundi", "Lundi|Mardi"},
	}
	var seen []string
	for _, group := range groups {
		want := meaning(strings.Split(group[0], "|"))
		if slices.Contains(seen, want) {
			t.Errorf("%s is taken for an earlier value", group[0])
		}
		seen = append(seen, want)
		for _, value := range group {
			if got := meaning(strings.Split(value, "|")); got != want {
				t.Errorf("%s means %q, and %s %q", value, got, group[0], want)
			}
		}
	}
}

func TestQuotes(t *testing.T) {
	sheet := sheetOf("a.md", "L'accueil est **ouvert**\nle samedi. Le timbre coûte 12,50\u00a0€.")
	for passage, want := range map[string]bool{
		"« l’accueil est ouvert le samedi »": true, "coûte 12,50 €": true,
		"50 €": false, "coûte 12": false, "ouvert le dimanche": false, "vert le samedi": false, "**": false,
	} {
		if quotes(sheet, passage) != want {
			t.Errorf("%q: want %v", passage, want)
		}
	}
}
