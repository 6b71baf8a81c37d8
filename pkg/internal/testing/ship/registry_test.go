//go:build unix

package ship

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// serveRegistry serves the real tarballs as an npm registry on loopback, and returns its URL.
func serveRegistry(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(dist(t), "npm")
	tarballs, err := filepath.Glob(filepath.Join(dir, "*.tgz"))
	must(t, err)
	if len(tarballs) != 7 {
		t.Fatalf("want the launcher and six platforms in %s, got %q", dir, tarballs)
	}

	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	routes.Handle("/-/", http.StripPrefix("/-/", http.FileServer(http.Dir(dir))))

	for _, tarball := range tarballs {
		manifest := manifestOf(t, tarball)
		manifest["dist"] = map[string]string{
			"tarball":   server.URL + "/-/" + filepath.Base(tarball),
			"integrity": integrityOf(t, tarball),
		}
		name := fmt.Sprint(manifest["name"])
		version := fmt.Sprint(manifest["version"])
		routes.HandleFunc("/"+url.PathEscape(name), func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(map[string]any{
				"name":      name,
				"dist-tags": map[string]string{"latest": version},
				"versions":  map[string]any{version: manifest},
			})
		})
	}
	return server.URL
}

func manifestOf(t *testing.T, tarball string) (manifest map[string]any) {
	t.Helper()
	unpacked := run(t, command(t, "tar", "-xOzf", tarball, "package/package.json"))
	unpacked.expect(t, 0)
	must(t, json.Unmarshal([]byte(unpacked.stdout), &manifest))
	return manifest
}

func integrityOf(t *testing.T, tarball string) string {
	t.Helper()
	data, err := os.ReadFile(tarball)
	must(t, err)
	sum := sha512.Sum512(data)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}
