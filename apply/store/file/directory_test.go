package file

import (
	"fmt"
	"testing"

	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestNamesThatAreDevices(t *testing.T) {
	d := testkit.NewDir(t)
	folder := directory{path: d.Path, folderMode: 0o777, hasDevices: true}
	for name, file := range map[string]string{
		"@con": "~con.json", "@nul.x": "~nul.x.json", "@aux/com1/lpt9": "~aux/~com1/~lpt9.json",
		"@prn.x/com10": "prn+x/com10.json", "@con1": "con1.json",
	} {
		storetest.MustWrite(t, folder.State(storetest.Name(name)), storetest.SetTo(name))
		d.Holds(file, name)
	}
	listed := fmt.Sprint(testkit.Must(folder.List(t.Context(), "")))
	if listed != "[@aux/com1/lpt9 @con @con1 @nul.x @prn.x/com10]" {
		t.Errorf("it lists %s", listed)
	}
}
