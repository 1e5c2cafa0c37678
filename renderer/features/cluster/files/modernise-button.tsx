import { WandSparkles } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from '../../../ui/button';
import { edit } from '../editor-state';

export function ModerniseButton(): ReactElement {
  return (
    <Button
      small
      icon={WandSparkles}
      title="Say the same in the terms of the release in use. Misspellings and choices are left to you."
      onClick={() => void edit({ kind: 'modernise' })}
    >
      Modernise
    </Button>
  );
}
