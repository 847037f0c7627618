package expr

import "testing"

func TestWithinHoldsOnlyInsideTheFolder(t *testing.T) {
	env, _ := NewEnv(nil, nil)
	x, err := env.Compile("within(args.file, args.folder)")
	if err != nil {
		t.Fatal(err)
	}
	within := func(file, folder string) (bool, error) {
		return x.Bool(&Scope{Context: t.Context(), Args: map[string]any{"file": file, "folder": folder}})
	}
	for folder, files := range map[string]map[string]bool{
		"/srv/notes/": {
			"/srv/notes": true, "/srv/notes/a.txt": true, "/srv//notes/./b/c": true, "/srv/notes/..a": true,
			"/srv/notes2/a": false, "/srv": false, "/srv/notes/../keys": false, "/srv/notes/link/../a": false,
			`/srv/notes/..\keys`: false, `/srv/notes\a`: false, "/srv/notes/.. ": false, "/srv/notes/a\x00": false,
			"srv/notes/a": false, "~/a": false, "": false, "/SRV/notes/a": false,
		},
		"/":        {"/a": true, "a": false},
		`C:\notes`: {`C:\notes\a`: true, "C:/notes/a": true, `C:\notes\..\a`: false, `D:\notes\a`: false, `C:notes\a`: false},
	} {
		for file, want := range files {
			if got, err := within(file, folder); got != want || err != nil {
				t.Errorf("within(%q, %q) = %v, %v; want %v", file, folder, got, err, want)
			}
		}
	}
	for _, folder := range []string{"", "notes", "/srv/../notes"} {
		if _, err := within("/srv/a", folder); err == nil {
			t.Errorf("the folder %q was taken", folder)
		}
	}
}
