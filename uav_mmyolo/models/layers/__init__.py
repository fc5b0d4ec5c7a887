"""Plain `nn.Module`s. One that fills a slot takes its width as `in_channels`."""
