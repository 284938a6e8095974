name: napari-edgeattnet
display_name: EdgeAttNet
categories: [Annotation, Segmentation, IO]
contributions:
  commands:
    - id: napari-edgeattnet.review
      title: Review filaments
      python_name: napari_edgeattnet.ui.docks.review:ReviewDock
    - id: napari-edgeattnet.tune
      title: Fine-tune the model
      python_name: napari_edgeattnet.ui.docks.tuning:TuningDock
    - id: napari-edgeattnet.fetch
      title: Fetch GONG frames
      python_name: napari_edgeattnet.ui.docks.fetch:FetchDock
    - id: napari-edgeattnet.reader
      title: Open H-alpha frames or MAGFiLO labels
      python_name: napari_edgeattnet.ui.plugin:get_reader
    - id: napari-edgeattnet.writer
      title: Export done frames as MAGFiLO COCO
      python_name: napari_edgeattnet.ui.plugin:write_labels
  widgets:
    - command: napari-edgeattnet.review
      display_name: Review
    - command: napari-edgeattnet.tune
      display_name: Fine-tune
    - command: napari-edgeattnet.fetch
      display_name: Fetch
  readers:
    - command: napari-edgeattnet.reader
      accepts_directories: true
      # Only what is ours; the Review dock opens any other picture or label file. napari lowers a
      # pattern's case but not a name's, so a capital letter is matched as ? or [!a-z].
      filename_patterns:
        - "*.fits"
        - "*.fts"
        - "*.fit"
        - "*.fits.fz"
        - "*.fts.fz"
        - "*.fit.fz"
        - "*.fits.gz"
        - "*.fts.gz"
        - "*.fit.gz"
        - "*[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]?h*.jpg"
        - "*[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]?h*.jpeg"
        - "*[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]?h*.png"
        - "*[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]?h*.tif"
        - "*[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]?h*.tiff"
        - "*project.json"
        - "*ilament*.json"
        - "*label*.json"
        - "*annotation*.json"
        - "*coco*.json"
        - "*agfilo*.json"
        - "*[!a-z][!a-z][!a-z][!a-z]i[!a-z][!a-z]*.json" # MAGFiLO
  writers:
    - command: napari-edgeattnet.writer
      display_name: MAGFiLO COCO
      layer_types: ["image*", "labels*"]
      filename_extensions: [".json"]
  sample_data:
    # A sample made by a function must return new layers, so this one goes through the reader.
    - uri: edgeattnet://sample/synthetic-sun.fits
      reader_plugin: napari-edgeattnet
      key: synthetic-sun
      display_name: Synthetic Sun
