"""Trained models: folders of ONNX files with a manifest."""
