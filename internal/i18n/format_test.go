package i18n

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestLocale(t *testing.T) {
	for tag, want := range map[string]string{
		"pt-BR": "pt-BR", "fr_FR": "fr-FR", "EN": "en", "zh-hant-tw": "zh-Hant-TW", "xx": "und",
		"": "", "f": "", "en US": "", "<b>": "", "en-" + strings.Repeat("abcde-", 20) + "x": "",
	} {
		if got, ok := Locale(tag); got != want || ok != (want != "") {
			t.Errorf("Locale(%q) = %q, %t; want %q", tag, got, ok, want)
		}
	}
}

func TestPick(t *testing.T) {
	available := []string{"en", "pt-BR", "pt", "fr-CA", "fr-BE"}
	for locale, want := range map[string]string{
		"pt-BR": "pt-BR", "pt-PT": "pt", "PT": "pt", "fr": "fr-CA", "fr-BE": "fr-BE", "fr_FR": "fr-CA", "de": "en", "": "en",
	} {
		if got := available[Pick(locale, available)]; got != want {
			t.Errorf("Pick(%q) = %q, want %q", locale, got, want)
		}
	}
}

func TestZoneRefusesWhatIsNotAName(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Mars/Olympus", "Europe", "Europe/./Paris", "Europe//Paris"} {
		if _, err := Zone(name); !errors.Is(err, ErrUnknownZone) {
			t.Errorf("Zone(%q): %v", name, err)
		}
	}
}

func TestDateTime(t *testing.T) {
	for _, c := range []struct{ locale, zone, moment, want string }{
		{"en", "Europe/Paris", "2027-01-07T08:30:00Z", "Thursday 7 January 2027, 09:30 (Europe/Paris)"},
		{"de", "UTC", "2027-01-07T08:30:05Z", "Thursday 7 January 2027, 08:30:05 (UTC)"},
		{"fr", "Europe/Paris", "2027-01-07T23:30:00Z", "vendredi 8 janvier 2027, 00:30 (Europe/Paris)"},
		{"pt", "Europe/Lisbon", "2027-03-02T15:00:00Z", "terça-feira, 2 de março de 2027, 15:00 (Europe/Lisbon)"},
		{"pt-BR", "America/Sao_Paulo", "2027-03-02T15:00:00Z", "terça-feira, 2 de março de 2027, 12:00 (America/Sao_Paulo)"},
		{"en", "Europe/Paris", "2027-10-30T23:59:00Z", "Sunday 31 October 2027, 01:59 (Europe/Paris)"},
		{"en", "Europe/Paris", "2027-10-31T00:30:00Z", "Sunday 31 October 2027, 02:30 (Europe/Paris, UTC+02:00)"},
		{"en", "Europe/Paris", "2027-10-31T01:30:00Z", "Sunday 31 October 2027, 02:30 (Europe/Paris, UTC+01:00)"},
		{"en", "Europe/Paris", "2027-10-31T02:00:00Z", "Sunday 31 October 2027, 03:00 (Europe/Paris)"},
		{"en", "Europe/Paris", "2027-03-28T01:00:00Z", "Sunday 28 March 2027, 03:00 (Europe/Paris)"},
	} {
		zone, err := Zone(c.zone)
		moment, parseErr := time.Parse(time.RFC3339, c.moment)
		if err = errors.Join(err, parseErr); err != nil {
			t.Fatal(err)
		}
		if got := DateTime(c.locale, moment.In(zone)); got != c.want {
			t.Errorf("%s in %s: %q, want %q", c.moment, c.locale, got, c.want)
		}
	}
}

func TestMoneyKeepsEveryDigit(t *testing.T) {
	spaces := strings.NewReplacer("\u00a0", " ", "\u202f", " ")
	for _, c := range []struct{ locale, amount, code, want string }{
		{"en", "19.1", "EUR", "€19.10"},
		{"en", "-0.00", "EUR", "€0.00"},
		{"en", "-1.5e3", "USD", "-$1,500.00"},
		{"en", "100.5", "JPY", "¥100.5"},
		{"en", "100.00", "JPY", "¥100"},
		{"en", "1e-6", "EUR", "€0.000001"},
		{"en", "1.23456789e-6", "EUR", "€0.00000123456789"},
		{"en", "900719925474099301", "EUR", "€900,719,925,474,099,301.00"},
		{"en", "1e30", "EUR", "€1,000,000,000,000,000,000,000,000,000,000.00"},
		{"en", "123456789012345678901234567890.12345678", "EUR", "€123,456,789,012,345,678,901,234,567,890.12345678"},
		{"fr", "12345.678", "EUR", "12 345,678 €"},
		{"pt", "12345.6", "EUR", "12 345,60 €"},
		{"pt-BR", "12345.6", "BRL", "R$ 12.345,60"},
	} {
		if got, err := Money(c.locale, c.amount, c.code); err != nil || spaces.Replace(got) != c.want {
			t.Errorf("Money(%s, %s, %s) = %q, %v; want %q", c.locale, c.amount, c.code, got, err, c.want)
		}
	}
}

func TestMoneyRefusesWhatItCannotWrite(t *testing.T) {
	for _, amount := range []string{"", "1,5", "NaN", "Infinity", "1e400", "9e-7"} {
		if got, err := Money("en", amount, "EUR"); !errors.Is(err, ErrAmount) {
			t.Errorf("amount %q: %q, %v", amount, got, err)
		}
	}
	for _, code := range []string{"", "euro"} {
		if got, err := Money("en", "1", code); !errors.Is(err, ErrCurrency) {
			t.Errorf("currency %q: %q, %v", code, got, err)
		}
	}
}
