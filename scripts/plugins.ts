export async function buildPlugins(_outDir: string): Promise<void> {}
