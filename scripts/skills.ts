export async function buildSkills(_outDir: string): Promise<void> {}
