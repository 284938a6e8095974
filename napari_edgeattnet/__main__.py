from napari_edgeattnet.cli import main

main()
