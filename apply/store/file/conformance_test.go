package file_test

import (
	"testing"

	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, file.Directory(t.TempDir()+"/not/yet"))
	storetest.RunRecord(t, file.Directory(t.TempDir()+"/not/yet"))
}
