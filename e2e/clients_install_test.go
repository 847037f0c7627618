package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// shell runs a script in dir, with REPO set to the repository's root.
func shell(t *testing.T, dir, script string) []byte {
	t.Helper()
	root, err := filepath.Abs("..")
	testkit.Check(t, err)
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "REPO="+root)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v:\n%s", script, err, out)
	}
	return out
}

var installing sync.Map // of a mutex for each folder

// installed returns a folder in which script has run. It is kept between runs, until script or sources change.
func installed(t *testing.T, script string, sources ...string) string {
	t.Helper()
	sum := sha256.New()
	sum.Write([]byte(script))
	for _, pattern := range sources {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			fmt.Fprintln(sum, path, textOf(t, path))
		}
	}
	cache, err := os.UserCacheDir()
	testkit.Check(t, err)
	dir := filepath.Join(cache, "aval-e2e", fmt.Sprintf("%x", sum.Sum(nil)[:8]))
	lock, _ := installing.LoadOrStore(dir, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if _, err := os.Stat(dir); err != nil {
		testkit.Check(t, os.MkdirAll(filepath.Dir(dir), 0o700))
		unfinished, err := os.MkdirTemp(filepath.Dir(dir), "unfinished")
		testkit.Check(t, err)
		defer os.RemoveAll(unfinished)
		shell(t, unfinished, script)
		_ = os.Rename(unfinished, dir) // which fails if another run came first
	}
	return dir
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(text)
}

// withNodeClient returns a command that runs main, of the files in dir, where the packed client is installed.
func withNodeClient(t *testing.T, dir, main string) *exec.Cmd {
	t.Helper()
	needNode22(t)
	if _, err := os.Stat("../clients/typescript/node_modules"); err != nil {
		testkit.Missing(t, "npm ci --prefix clients/typescript")
	}
	packages := installed(t, `
		echo '{"type": "module"}' >package.json
		npm pack "$REPO/clients/typescript"
		sdk=$(node -p "const v = require('$REPO/clients/typescript/package.json').devDependencies; 'ai@' + v.ai + ' zod@' + v.zod")
		npm install --prefer-offline --ignore-scripts --no-audit --no-fund ./*.tgz $sdk`,
		"../clients/typescript/*.json", "../clients/typescript/src/*")
	project := t.TempDir()
	shell(t, ".", fmt.Sprintf("cp -r %q/*.js ../examples/bookshop %q; ln -s %q/{node_modules,package.json} %[2]q", dir, project, packages))
	shell(t, project, "mkdir app; mv *.js app")
	return exec.Command("node", filepath.Join(project, "app", main))
}

// withPythonClient returns a command that runs a script where the client's wheel is installed.
func withPythonClient(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	if exec.Command(testkit.Program(t, "python3"), "-c", "import build, cryptography, flit_core, jwt, pip, urllib3").Run() != nil {
		testkit.Missing(t, "Python with pip, build, flit-core, PyJWT, cryptography and urllib3")
	}
	packages := installed(t, `
		python3 -m build --wheel --no-isolation --outdir . "$REPO/clients/python"
		python3 -m pip install --no-index --dry-run --break-system-packages ./*.whl # what it needs is there
		python3 -m pip install --no-index --no-deps --target . ./*.whl
		test -f aval_client/py.typed`,
		"../clients/python/*.toml", "../clients/python/src/*/*.py*")
	cmd := exec.Command("python3", "-Bu", script)
	cmd.Env = []string{"PYTHONPATH=" + packages, "PYTHONUTF8=1"}
	return cmd
}

// withGoClient returns a command that runs the program in dir, built in a module that requires this one.
func withGoClient(t *testing.T, dir string) *exec.Cmd {
	t.Helper()
	project := installed(t, `
		cp "$REPO"/e2e/`+dir+`/*.go "$REPO/go.sum" .
		go mod init story
		go mod edit -require github.com/aval-gateway/aval@v0.0.0 -replace "github.com/aval-gateway/aval=$REPO"
		go build -mod=mod -o story .
		if go list -deps | grep aval/internal; then exit 1; fi`,
		dir+"/*.go", "../client/*.go", "../grant/*.go", "../go.mod")
	return exec.Command(filepath.Join(project, "story"))
}
