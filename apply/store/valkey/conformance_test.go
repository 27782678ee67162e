package valkey_test

import (
	"testing"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/apply/store/valkey"
	"github.com/stateup/stateup/scripts/testkit"
)

func openStore(t *testing.T, location string) store.Store {
	s := testkit.Must(valkey.Open(location))
	t.Cleanup(s.Close)
	return s
}

func TestConformance(t *testing.T) {
	for kind, locate := range map[string]func(*testing.T) string{
		"server": func(t *testing.T) string { return testkit.StartServer(t).URL() },
		"socket": func(t *testing.T) string {
			socket := testkit.NewDir(t).File("s")
			testkit.StartServer(t, "--unixsocket", socket)
			return "unix://" + socket + "?db=3"
		},
		"cluster": func(t *testing.T) string { return testkit.StartCluster(t)[0].URL() },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			storetest.Run(t, openStore(t, locate(t)))
		})
	}
}
