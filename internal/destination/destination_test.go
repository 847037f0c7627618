package destination

import "testing"

func TestOnlyListedPlacesAreAllowed(t *testing.T) {
	var l List
	if !l.AddAddress("Desk <Desk@Kiosk.example>") || !l.AddDomain("town.example") || !l.AddDomain("*.région.example") ||
		!l.AddURL("http://hooks.example/team") {
		t.Fatal("a good entry was refused")
	}
	for _, text := range []string{
		"desk@kiosk.example", "DESK@KIOSK.EXAMPLE", " Anne Martin <anne@Town.Example> ", `"Martin, Anne" <anne@town.example>`,
		"a@town.example, desk@kiosk.example", "a@nord.région.example", "a@nord.xn--rgion-bsa.example",
		"https://town.example/any?x=1", "HTTP://Hooks.Example:80/team", "http://hooks.example/team/a?b=c",
	} {
		if !l.Allows(text) {
			t.Errorf("%q is refused", text)
		}
	}
	for _, text := range []string{
		"", "other@kiosk.example", "a@eviltown.example", "a@town.example.evil.example", "a@sub.town.example",
		"a@région.example", "a@town.example.", "a@ｔown.example", "a@tоwn.example", "des\u212a@kiosk.example",
		`"a@town.example" <a@evil.example>`, `"a@evil.example" <a@town.example>`, "a@town.example (a@evil.example)",
		"a@town.example, a@evil.example", "a@town.example; a@evil.example", "a@town.example a@evil.example",
		"team: a@town.example;", "a%evil.example@town.example", `"a@evil.example"@town.example`,
		"a@town.example\r\nBcc: a@evil.example", "mailto:a@town.example",
		"http://town.example/", "https://town.example:8443/", "https://town.example@evil.example/",
		`https://evil.example\@town.example/`, "https://evil.example/a@town.example", "https://town.example.evil.example",
		"https://hooks.example/team", "http://hooks.example/teammate", "http://hooks.example/team/../admin",
		"http://hooks.example/team/%2e%2e/admin", "http://hooks.example/team/%252e%252e/admin", "http://hooks.example/team/..;/a",
	} {
		if l.Allows(text) {
			t.Errorf("%q is allowed", text)
		}
	}
}
