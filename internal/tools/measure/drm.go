package measure

import (
	"cmp"
	"os"
	"strings"
)

// drmClient identifies an open DRM file, which many descriptors may refer to.
type drmClient struct{ device, id string }

// DRMFiles lists the fdinfo paths of some open DRM files.
type DRMFiles []string

func drmFiles(pids []int) (files DRMFiles) {
	for _, pid := range pids {
		for _, link := range descriptors(pid) {
			if path, err := os.Readlink(link); err == nil && strings.HasPrefix(path, "/dev/dri/") {
				files = append(files, strings.Replace(link, "/fd/", "/fdinfo/", 1))
			}
		}
	}
	return files
}

// Used returns the GPU memory that the kernel counts for the files, or 0 if it reports none.
func (files DRMFiles) Used() int64 {
	clients := make(map[drmClient]int64)
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil {
			client, bytes := parseDRM(string(text))
			clients[client] = bytes
		}
	}
	var used int64
	for _, bytes := range clients {
		used += bytes
	}
	return used
}

// parseDRM sums over all memory regions, since the buffers of an integrated GPU
// lie in main memory and are missing from PSS all the same.
func parseDRM(fdinfo string) (drmClient, int64) {
	var client drmClient
	var resident, legacy, total int64
	for line := range strings.Lines(fdinfo) {
		switch key, value, _ := strings.Cut(line, ":"); {
		case key == "drm-pdev":
			client.device = strings.TrimSpace(value)
		case key == "drm-client-id":
			client.id = strings.TrimSpace(value)
		case strings.HasPrefix(key, "drm-resident-"):
			resident += parseAmount(value)
		case strings.HasPrefix(key, "drm-memory-"):
			legacy += parseAmount(value)
		case strings.HasPrefix(key, "drm-total-") && !strings.HasPrefix(key, "drm-total-cycles-"):
			total += parseAmount(value)
		}
	}
	return client, cmp.Or(resident, legacy, total)
}
