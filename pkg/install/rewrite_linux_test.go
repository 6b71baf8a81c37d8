package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// fillDiskAndInstall gives the home folder a small disk, on which the settings have a hard link and
// fill a page. It leaves the exit status of an install on the full disk, and the settings after it.
const fillDiskAndInstall = `
mount -t tmpfs -o size=1m tmpfs "$HOME" || exit
mkdir ~/.cursor
cp before ~/.cursor/mcp.json
ln ~/.cursor/mcp.json ~/dotfile.json
cat /dev/zero >~/filler
"$0" install --client cursor 2>errors
echo $? >status
cp ~/dotfile.json after
`

func TestAFullDiskLeavesAHardLinkedFileAsItWas(t *testing.T) {
	if err := exec.Command("unshare", "-rm", "true").Run(); err != nil {
		t.Skip("there are no mount namespaces:", err)
	}
	dir := testenv.Dir(t)
	before := `{"a": "` + strings.Repeat("x", os.Getpagesize()-20) + `"}`
	testenv.Write(t, dir, "before", before)

	cmd := exec.Command("unshare", "-rm", "sh", "-c", fillDiskAndInstall, testenv.Binary(t))
	cmd.Dir = dir
	cmd.Env = append(testenv.Env(testenv.Dir(t)), "XDG_STATE_HOME="+filepath.Join(dir, "state"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	checkFile(t, dir, "status", "1\n")
	checkContains(t, testenv.Read(t, dir, "errors"), "mcp.json is left alone", "no space left")
	checkFile(t, dir, "after", before)
}
