package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestGettingStartedWorksAsWritten(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("../docs/getting-started.md")
	if err != nil {
		t.Fatal(err)
	}
	page, folder := string(text), t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "examples", "shop"), os.DirFS("../examples/shop")); err != nil {
		t.Fatal(err)
	}
	bin := filepath.Dir(harness.Command(t).Path)
	var addresses []string // the page's, and each one's stand-in
	shell := func(script string) *exec.Cmd {
		cmd := exec.Command("sh", "-ec", strings.NewReplacer(addresses...).Replace(script))
		cmd.Dir, cmd.Env = folder, []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
		return cmd
	}

	var output []byte
	for _, block := range codeBlocks(page, "sh") {
		if block = strings.TrimSpace(block); !strings.HasSuffix(block, "&") {
			if output, err = shell(block).CombinedOutput(); err != nil {
				t.Fatalf("%s\n%v: %s", block, err, output)
			}
			continue
		}
		for line := range strings.Lines(block) {
			command, address, _ := strings.Cut(strings.TrimRight(line, " &\n"), " --listen ")
			server := harness.StartProcess(t, shell("exec "+command+" --listen 127.0.0.1:0"))
			addresses = append(addresses, address, server.Address())
		}
	}
	if want := codeBlocks(page, "json")[0]; !harness.EqualJSON(t, string(output), want) {
		t.Errorf("the last command printed %s, want %s", output, strings.TrimSpace(want))
	}
}
