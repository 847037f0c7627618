package i18n

import "testing"

func TestHiddenCharactersAreShownAndOrdinaryTextIsNot(t *testing.T) {
	for text, want := range map[string]string{
		"pay \u202e001\u202c":     "pay [U+202E]001[U+202C]",
		"a\u200bb\u00ad\ufeff":    "a[U+200B]b[U+00AD][U+FEFF]",
		"\U000e0041\u3164\u2800":  "[U+E0041][U+3164][U+2800]",
		"a\rb\x00\u2028\u2003":    "a[U+000D]b[U+0000][U+2028][U+2003]",
		"a\ufe0f ❤\ufe0f\ufe0f":   "a[U+FE0F] ❤\ufe0f[U+FE0F]",
		"1\u202f200\u00a0€\r\n\t": "1\u202f200\u00a0€\r\n\t",
		"Inês مرحبا 你好":           "Inês مرحبا 你好",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}
